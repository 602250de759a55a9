"""The gate and execution, and the turn that they share."""
