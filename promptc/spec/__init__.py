"""Spec files to Specs: reading, validation, source positions and discovery."""
