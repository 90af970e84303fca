"""Board-independent Amaranth components."""
