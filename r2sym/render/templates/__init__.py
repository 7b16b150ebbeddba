"""The built-in templates, shipped as package data."""
