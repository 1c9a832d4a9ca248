"""A text in a known encoding, read whole, by lines or in pieces."""

import io
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

import numpy as np

from workbench.errors import WorkbenchError
from workbench.language import _

_LONGEST_CELL_LINES = 1_000


@dataclass(frozen=True)
class Text:
    source: Path | bytes
    codec: str
    start: int = 0
    """How many bytes come before the text, such as a byte order mark."""

    def __len__(self) -> int:
        return len(self.source) if isinstance(self.source, bytes) else self.source.stat().st_size

    def lines(self, errors: str = "strict") -> "io.TextIOWrapper[IO[bytes]]":
        stream: Any = io.BytesIO(self.source) if isinstance(self.source, bytes) else self.source.open("rb")
        stream.seek(self.start)
        return io.TextIOWrapper(stream, self.codec, errors, newline="")

    def whole(self) -> str:
        with self.lines() as lines:
            return lines.read()

    def rewritten(self, change: Callable[[str], str]) -> "Text":
        return Text(change(self.whole()).encode(), "utf-8")

    def pieces(self, size: int, quote: str = "") -> Iterator[tuple[bytes, float]]:
        """The text as UTF-8, cut at line ends that seem to be outside quotes, and the share read so far."""
        total = len(self)
        with self.lines() as lines:
            stream: IO[Any] = lines.buffer if self.codec == "utf-8" else lines
            while first := stream.read(size):
                parts = [_utf8(first), _utf8(stream.readline())]
                quotes = sum(_count(part, quote) for part in parts)
                while quotes % 2 and parts[-1] and len(parts) < _LONGEST_CELL_LINES:
                    parts.append(_utf8(stream.readline()))
                    quotes += _count(parts[-1], quote)
                # Old programs pad or mark a file's end with these.
                yield b"".join(parts).rstrip(b"\0\x1a"), lines.buffer.tell() / total

    def undecodable(self) -> WorkbenchError:
        message = _(
            "Line {line} is not text in the encoding {encoding}. "
            "Choose another encoding, or save the file again as UTF-8."
        )
        with self.lines("replace") as lines:
            line = next((number for number, text in enumerate(lines, 1) if "\ufffd" in text), 1)
        return WorkbenchError(message.format(line=line, encoding=self.codec))


def _utf8(part: str | bytes) -> bytes:
    return part.encode() if isinstance(part, str) else part


def _count(part: bytes, mark: str) -> int:
    return (
        int(np.count_nonzero(np.frombuffer(part, np.uint8) == ord(mark))) if mark and ord(mark) in part else 0
    )


def not_a_table() -> WorkbenchError:
    return WorkbenchError(
        _(
            "It is damaged, or not a table in a known format: text has no NUL bytes. "
            "Save it as .xlsx or .csv. "
            "If it is UTF-16 text, choose the encoding utf-16-le."
        )
    )
