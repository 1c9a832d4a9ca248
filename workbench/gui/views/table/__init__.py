"""Records, and the reason for the prediction of each."""
