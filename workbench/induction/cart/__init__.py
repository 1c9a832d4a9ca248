"""C&RT: binary splits chosen by impurity, and surrogates for missing values."""
