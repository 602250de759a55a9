"""The `Backend` interface, and reaching one over gRPC."""
