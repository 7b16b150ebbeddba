"""What users call from Python, and what the command calls in turn."""
