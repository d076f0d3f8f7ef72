"""The `seedshelf` command."""
