"""What a person can ask for, shared by every way in."""
