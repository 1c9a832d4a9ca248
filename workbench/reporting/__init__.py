"""What an output shows, as plain values: charts and sheets of figures, for the window, a terminal or a file."""
