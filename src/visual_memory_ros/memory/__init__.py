"""Lessons, the short- and long-term memories, and the file that holds them."""
