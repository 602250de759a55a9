"""Version 1 of the API. `scripts/protos` generates the stubs."""
