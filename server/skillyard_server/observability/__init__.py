"""Metrics, and the progress of long jobs."""
