"""Built-in tools, and clients for tools that live elsewhere."""
