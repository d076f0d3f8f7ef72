"""The background loops. Each step observes, decides, commits, then acts."""
