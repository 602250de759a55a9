"""`skillyard screen`: tests whether a model tells the most confusable skills apart."""
