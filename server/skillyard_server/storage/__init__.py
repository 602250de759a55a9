"""The databases: opening them, their formats, and paging through them."""
