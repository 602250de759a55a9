"""`skillyard eval`: measures routing, whole calls and scripted dialogues."""
