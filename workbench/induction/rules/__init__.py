"""C5.0 rule sets: made from a tree, but free to overlap and to vote."""
