"""Pictures of a run. Only `picture` and the modules that it imports load Matplotlib."""
