"""Looks for known faults, and gives the cause and remedy of each."""
