"""Measures routing. Each command has a folder, and what they share lies beside them."""
