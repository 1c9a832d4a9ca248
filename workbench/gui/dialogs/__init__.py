"""The dialogs of nodes, generated from their settings."""
