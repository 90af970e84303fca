"""Learn the categories of a stream while it runs."""
