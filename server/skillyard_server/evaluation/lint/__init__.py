"""`skillyard lint`: checks the cards' wording, and how they overlap."""
