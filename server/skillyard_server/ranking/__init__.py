"""Finds the few skills that a sentence may mean, orders them, and says how sure it is."""
