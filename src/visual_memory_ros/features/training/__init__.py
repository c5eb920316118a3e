"""Makes the S2 features and the parts detectors that ship in `features/weights`."""
