"""The language model fills the arguments that the parsers left, from words that it can point to."""
