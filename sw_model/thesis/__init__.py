"""The other systems of the thesis and of classical neurodynamics, in floating point."""
