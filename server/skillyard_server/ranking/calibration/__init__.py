"""How far each signal, and the first candidate, can be trusted."""
