"""What users call, from Python and through the command line."""
