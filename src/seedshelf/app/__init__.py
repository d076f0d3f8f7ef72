"""The one place that reads the settings and wires the parts together."""
