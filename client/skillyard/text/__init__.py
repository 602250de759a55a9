"""Normalizing a sentence, reading its shape, and the language files."""
