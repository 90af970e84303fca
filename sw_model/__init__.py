"""Number formats, the bit-accurate model, and the floating-point references."""
