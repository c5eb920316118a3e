"""The web page and its server. They know the graph only through `nodes/dashboard.py`."""
