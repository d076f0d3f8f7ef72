"""The only code that changes media folders."""
