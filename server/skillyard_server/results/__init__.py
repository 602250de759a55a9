"""What the front ends share in handing over a result: Markdown, and fetching a file."""
