"""Charts on the screen. Only `plot` imports pyqtgraph, and it is loaded when the first chart is shown."""
