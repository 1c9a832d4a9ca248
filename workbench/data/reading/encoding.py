"""Bytes as text."""

import codecs
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

import numpy as np
import webencodings

from workbench.data.reading.notes import Account, Fix
from workbench.errors import WorkbenchError
from workbench.language import N_, _

ENCODINGS = {
    "utf-8": N_("UTF-8 (Unicode)"),
    "gb18030": N_("GBK (Simplified Chinese)"),
    "big5hkscs": N_("Big5 (Traditional Chinese)"),
    "cp932": N_("Shift-JIS (Japanese)"),
    "cp949": N_("EUC-KR (Korean)"),
    "cp1252": N_("Windows-1252 (Western)"),
    "cp1250": N_("Windows-1250 (Central European)"),
    "cp1251": N_("Windows-1251 (Cyrillic)"),
    "utf-16-le": N_("UTF-16 (Unicode)"),
}

# Each further candidate makes short Chinese files likelier to be misread; Korean does so most.
_DETECTED = ("utf-8", "gb18030", "big5hkscs", "cp932", "cp1252", "cp1250", "cp1251")
_BLOCK_BYTES, _SAMPLE_BYTES = 2**18, 2**14
_FEWEST_TELLING_BYTES, _FIRST_OF_THREE_BYTES = 8, 0xE0
_PUNCTUATION = re.compile(rb"[\x00-\x2f;]+")  # bytes that are no part of any longer character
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

    def pieces(self, size: int, quote: str = "", prefix: str = "") -> Iterator[tuple[bytes, float]]:
        """The text as UTF-8, cut at line ends that seem to be outside quotes, and the share read so far."""
        total = len(self)
        with self.lines() as lines:
            stream: IO[Any] = lines.buffer if self.codec == "utf-8" else lines
            while first := stream.read(size):
                parts = [prefix.encode(), _utf8(first), _utf8(stream.readline())]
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


def as_text(path: Path, account: Account) -> Text:
    with path.open("rb") as file:
        start = file.read(_SAMPLE_BYTES)
        file.seek(0)
        sample = b"" if account.options.encoding else _foreign_words(file)
    codec = _named_codec(account.options.encoding or _detected(sample))
    # A byte order mark outranks any guess.
    codec = webencodings.decode(start, webencodings.Encoding(codec, codecs.lookup(codec)))[1].codec_info.name
    account.used["encoding"] = codec
    if b"\0" in start.rstrip(b"\0") and not codec.startswith(("utf-16", "utf-32")):
        raise not_a_table()
    mark = "\ufeff".encode(codec, "ignore")
    marked = len(mark) if start.startswith(mark) else 0
    is_legacy = not codec.startswith("utf")
    # A word or so fits several encodings. 职业 in GBK is even valid UTF-8, though not as Chinese.
    is_sure = sum(byte > 127 for byte in sample) >= _FEWEST_TELLING_BYTES
    if sample and not marked and (is_legacy or not (is_sure or max(sample) >= _FIRST_OF_THREE_BYTES)):
        message = _("The encoding was taken to be {encoding}. If the text looks garbled, choose another.")
        fixes = [
            Fix(title, "encoding", other)
            for other, title in (("gb18030", "GBK"), ("big5hkscs", "Big5"))
            if other != codec
        ]
        tell = account.warn if is_legacy and not is_sure else account.guessed
        tell(message.format(encoding=_(ENCODINGS.get(codec, codec))), *fixes)
    return Text(path, codec, marked)


def not_a_table() -> WorkbenchError:
    return WorkbenchError(
        _(
            "It is damaged, or not a table in a known format: text has no NUL bytes. "
            "Save it as .xlsx or .csv. "
            "If it is UTF-16 text, choose the encoding utf-16-le."
        )
    )


def _named_codec(name: str) -> str:
    try:
        known = webencodings.lookup(name)
        codec = (known.codec_info if known else codecs.lookup(name)).name
        "a".encode(codec)
    except (LookupError, ValueError):
        message = _("There is no encoding named “{name}”. Try utf-8, gb18030 or big5.")
        raise WorkbenchError(message.format(name=name)) from None
    return {"gbk": "gb18030", "utf-8-sig": "utf-8"}.get(codec, codec)


def _foreign_words(file: IO[bytes]) -> bytes:
    """The first words that are not ASCII, each once. The figures around them would only mislead."""
    while block := file.read(_BLOCK_BYTES) + file.readline():
        if not block.isascii():
            block += file.read(_SAMPLE_BYTES) + file.readline()
            first = int((np.frombuffer(block, np.uint8) > 127).argmax())
            words = _PUNCTUATION.split(block[max(first - 20, 0) : first + 2 * _SAMPLE_BYTES] + b" ")
            is_cut = first + 2 * _SAMPLE_BYTES < len(block)
            return (
                b" ".join(dict.fromkeys(word for word in words[: -1 - is_cut] if not word.isascii())) + b" "
            )
    return b""


def _detected(sample: bytes) -> str:
    if not sample:
        return "utf-8"
    import chardet

    return chardet.detect(sample, include_encodings=_DETECTED)["encoding"] or "utf-8"
