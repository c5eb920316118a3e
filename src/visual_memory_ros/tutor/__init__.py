"""Binds what a tutor says to what the camera saw."""
