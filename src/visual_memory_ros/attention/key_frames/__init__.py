"""Spares the network and depth in most frames."""
