"""Skillyard's protocol: the .proto files, their stubs, and conversions at the wire."""
