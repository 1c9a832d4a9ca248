"""What an output shows, as plain values, for the window, a terminal or a file."""
