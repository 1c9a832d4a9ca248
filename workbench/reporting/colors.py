"""One colour for each class, the same on the screen and in every file."""

from colorsys import hls_to_rgb

# Okabe and Ito's colours, then Paul Tol's muted ones: both sets stay apart for colour-blind readers.
_CLASS_COLORS = (
    *("#2b8fd6", "#e69f00", "#009e73", "#cc79a7", "#d55e00", "#7fcdf2", "#d9ca2e"),
    *("#6f5fc6", "#999933", "#a83a6e", "#44aa99", "#8c8c8c"),
)
_GOLDEN_TURN = 0.381966


def class_hex(position: int) -> str:
    """The colour of the class at this position in its field's values, as `#rrggbb`."""
    if position < len(_CLASS_COLORS):
        return _CLASS_COLORS[position]
    parts = hls_to_rgb(position * _GOLDEN_TURN % 1, (0.42, 0.56, 0.68)[position % 3], 0.55)
    return "#" + "".join(f"{round(255 * part):02x}" for part in parts)
