"""The vocabulary and the rules. Pure: time and settings come in as arguments."""
