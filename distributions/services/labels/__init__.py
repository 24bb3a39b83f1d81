"""True labels of a proteome's own proteins: sheets, known references, and the best estimate from them."""
