"""The packs that ship: `plant`, the demo, and `starter`, which `skillyard new` copies."""
