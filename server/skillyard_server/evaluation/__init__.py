"""The card author's tools: measuring routing, linting cards and screening a model."""
