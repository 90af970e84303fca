"""Every published figure, from one run: `python -m bench`."""
