"""A stereo head, rooms, objects and a tutor's hand, made from seeds alone.

Lengths are metres and angles radians. The world's origin is the left eye; x points right, y down
and z ahead. Colours are BGR.
"""
