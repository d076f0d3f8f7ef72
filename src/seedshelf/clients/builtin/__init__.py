"""The built-in engine: libtorrent in our own process."""
