"""Greedy decoding under a grammar, one queue item a step."""
