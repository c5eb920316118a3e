"""The way of a frame through the nodes, which never passes an executor."""
