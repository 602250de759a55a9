"""`skillyard regress` and the regression gate: what a draft or a new model would break."""
