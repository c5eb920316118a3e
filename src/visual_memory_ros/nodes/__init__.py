"""Thin rclpy nodes: each converts messages and calls its stage."""
