"""Guesses what the parsers left unread, from the schema and the card alone."""
