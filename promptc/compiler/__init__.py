"""Spec and inputs to Plan. Calls no model, uses no network and runs none of a spec's code."""
