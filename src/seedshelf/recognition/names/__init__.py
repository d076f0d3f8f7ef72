"""Reading one release name."""
