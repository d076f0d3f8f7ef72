"""qBittorrent 4.5 to 5.3, over its Web API."""
