# A figure and its feature vector, which is empty with nothing in view.

Figure figure
string fingerprint  # of the extractor; vectors with different fingerprints are never compared
float32[] vector
