"""What happened in each turn: keeping it, searching it, and summing it up."""
