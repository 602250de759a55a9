"""Learns, from rows with their true arguments, which words of a sentence give which argument."""
