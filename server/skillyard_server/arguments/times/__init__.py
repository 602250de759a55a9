"""Dates, times of day and intervals: atoms join into phrases, and phrases name periods."""
