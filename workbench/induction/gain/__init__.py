"""ID3, C4.5 and C5.0: splits chosen by information gain, and missing values shared among branches."""
