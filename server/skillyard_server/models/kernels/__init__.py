"""Triton kernels. Nothing imports them but `selfcheck`, which first tries each on the model."""
