"""The inference server, and the command line that starts it."""
