"""Turns the foreground pixels of a view into one vector."""
