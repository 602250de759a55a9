"""Loads and runs the encoder and the language model."""
