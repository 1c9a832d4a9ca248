"""Plain text that reads the same in a terminal and in a file."""

import re
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path

from workbench.files import replacing

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]")


def one_line(text: str) -> str:
    """Line breaks and terminal codes in a user's text are spelt out, not obeyed."""
    return _CONTROL.sub(lambda found: repr(found[0])[1:-1], text)


def lines(texts: Iterable[str]) -> str:
    return "".join(one_line(text) + "\n" for text in texts)


def save_text(text: str, path: Path) -> None:
    with replacing(path) as draft:
        draft.write_text(text, "utf-8", "backslashreplace")


def figure(number: float) -> str:
    """Three decimals, or four significant digits of a number below 1."""
    if not 1 <= abs(number) < 1e15:
        return f"{number + 0.0:.4g}"
    return f"{number:.3f}".rstrip("0").rstrip(".")


def columns(rows: Sequence[Sequence[str]], left: Collection[int] = (0,)) -> list[str]:
    """The rows as lines of aligned columns. A Chinese character takes two places."""
    from rich.cells import cell_len

    cells = [[one_line(cell) for cell in row] for row in rows]
    widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]

    def padded(place: int, cell: str) -> str:
        gap = " " * (widths[place] - cell_len(cell))
        return cell + gap if place in left else gap + cell

    return ["  ".join(padded(*each) for each in enumerate(row)).rstrip() for row in cells]
