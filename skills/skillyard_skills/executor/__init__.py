"""The executor: checks calls, runs them, and keeps the journal of confirmations."""
