"""Reads typed arguments from a normalized sentence. In doubt, it reports a problem."""
