"""The settings: their shape and defaults, and where they are read from."""
