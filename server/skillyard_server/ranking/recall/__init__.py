"""Finds the few skills worth ranking."""
