"""The inference server on gRPC."""
