"""The host's side of a device: serial link, driver and virtual board."""
