"""Reading a whole torrent: its files, their siblings and folders, its name and its context."""
