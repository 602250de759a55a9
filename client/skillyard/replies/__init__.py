"""Puts skills, values, problems and outcomes into a speaker's language."""
