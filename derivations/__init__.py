"""The catalogue of derivations and the lesson, shipped as package data."""
