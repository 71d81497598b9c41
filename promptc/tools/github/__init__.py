"""GitHub: read-only tools, and publishing to a pull request."""
