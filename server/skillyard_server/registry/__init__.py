"""Every version of a pack, which of them is served, and the tokens of those who may use it."""
