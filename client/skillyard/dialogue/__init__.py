"""Reads a turn in the light of the conversation, and leaves one for the next."""
