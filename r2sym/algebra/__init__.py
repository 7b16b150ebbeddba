"""Exact numbers, the as-written tree with its grammar and printers, and the quantities."""
