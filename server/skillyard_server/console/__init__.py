"""The web console: static pages, and every RPC as JSON over HTTP."""
