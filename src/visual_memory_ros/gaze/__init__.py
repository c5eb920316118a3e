"""Keeps the tracked object centred with a pan-tilt head."""
