"""Measures the system: on bags, photos and the papers' experiments."""
