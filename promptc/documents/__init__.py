"""YAML and JSON text as plain data that remembers where each value stood."""
