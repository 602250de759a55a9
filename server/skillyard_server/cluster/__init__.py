"""Model replicas on Ray Serve."""
