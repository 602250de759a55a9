"""Measures routing. Each command has a folder or a module, beside the runner that they share."""
