"""Scores a sentence against cards with the language model."""
