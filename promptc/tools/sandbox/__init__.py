"""Runs Python that a model wrote, away from the files, network and environment of the user."""
