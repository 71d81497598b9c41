"""The long-lived front ends: MCP server, language server and playground."""
