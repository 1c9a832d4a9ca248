"""How good a model is, and on which records that was measured."""
