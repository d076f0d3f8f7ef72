"""Throw a torrent at it, and the film or season appears in the library."""
