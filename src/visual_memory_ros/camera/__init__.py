"""Camera input, shared by live topics and bags: decoding, calibration and pairing."""
