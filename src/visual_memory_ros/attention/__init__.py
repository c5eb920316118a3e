"""Finds and tracks the near object."""
