"""The canvas on which a stream is drawn and edited."""
