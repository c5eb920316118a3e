"""The object paper's experiments, on COIL-100."""
