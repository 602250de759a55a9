"""Assembles a server and its executor process, and takes them down."""
