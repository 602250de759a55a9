"""The simulated plant, and the functions behind its skills."""
