"""Every gRPC service: each translates, checks access and delegates."""
