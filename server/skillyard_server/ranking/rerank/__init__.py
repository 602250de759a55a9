"""Puts recalled candidates in order."""
