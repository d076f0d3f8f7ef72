"""From names to a plan. Pure: outside evidence comes in as arguments."""
