"""Calls the system behind a skill: a Python function, HTTP, gRPC or an MCP tool."""
