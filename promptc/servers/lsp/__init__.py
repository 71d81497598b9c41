"""The language server, which also previews and runs specs for an editor."""
