"""The commands that operate a server. Each only turns flags into RPCs, and answers into text."""
