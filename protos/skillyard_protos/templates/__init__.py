"""Jinja under a budget, for the SDK's replies and the executor's expressions alike."""

from skillyard_protos.templates.budget import LimitError, budget, read, spend
from skillyard_protos.templates.sandbox import MAX_TOKENS, Sandbox

__all__ = ["MAX_TOKENS", "LimitError", "Sandbox", "budget", "read", "spend"]
