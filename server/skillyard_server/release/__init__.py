"""The immutable release that a server answers from, and how it is built and stored."""
