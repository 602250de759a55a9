"""Skills for agents: as tool definitions, as an MCP server, and taken from MCP servers."""
