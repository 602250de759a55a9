"""Databases and private files, for the journal and for the server's stores."""
