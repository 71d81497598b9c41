"""Runs a spec once for each row of a table, into a file that can be resumed."""
