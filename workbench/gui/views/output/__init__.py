"""The Output dock: whatever a node reports, apart from records and analyses."""
