"""The pages: parse a form, call a service, render a template."""
