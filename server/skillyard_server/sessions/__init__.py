"""Conversations in progress: under a `session_id`, or behind a chat front end's history."""
