"""Bytes as text."""

import codecs
import io
import locale
import re
from dataclasses import dataclass

import chardetng_py
import webencodings

from workbench.data.reading.notes import Account, Fix
from workbench.errors import WorkbenchError
from workbench.language import N_, _

ENCODINGS = {
    "utf-8": N_("Unicode (UTF-8)"),
    "gb18030": N_("Simplified Chinese (GBK)"),
    "big5hkscs": N_("Traditional Chinese (Big5)"),
    "cp932": N_("Japanese (Shift-JIS)"),
    "cp949": N_("Korean (EUC-KR)"),
    "cp1252": N_("Western (Windows-1252)"),
    "cp1250": N_("Central European (Windows-1250)"),
    "cp1251": N_("Cyrillic (Windows-1251)"),
    "utf-16-le": N_("Unicode (UTF-16)"),
}

_SAMPLE_BYTES = 2**16
_NOT_ASCII = re.compile(rb"[\x80-\xff]")


@dataclass(frozen=True)
class Text:
    data: bytes
    codec: str

    def stream(self) -> io.BytesIO:
        """The bytes after any byte order mark."""
        stream = io.BytesIO(self.data)
        if self.codec.startswith(("utf", "gb18030")) and self.data.startswith(
            mark := "\ufeff".encode(self.codec)
        ):
            stream.seek(len(mark))
        return stream

    def lines(self) -> io.TextIOWrapper:
        return io.TextIOWrapper(self.stream(), self.codec, newline="")

    def undecodable(self) -> WorkbenchError:
        lines = io.TextIOWrapper(self.stream(), self.codec, errors="replace")
        message = _(
            "Line {line} is not text in the encoding {encoding}. "
            "Choose another encoding, or save the file again as UTF-8."
        )
        line = next((number for number, text in enumerate(lines, 1) if "\ufffd" in text), 1)
        return WorkbenchError(message.format(line=line, encoding=self.codec))


def as_text(data: bytes, account: Account) -> Text:
    if account.options.encoding:
        codec = _named_codec(account.options.encoding)
    else:
        sample = _first_foreign_lines(data)
        detector = chardetng_py.EncodingDetector()
        detector.feed(sample, last=len(sample) < _SAMPLE_BYTES)
        codec = _named_codec(detector.guess(tld=_region(), allow_utf8=True))
    codec = webencodings.decode(data[:4], webencodings.Encoding(codec, codecs.lookup(codec)))[
        1
    ].codec_info.name
    account.used["encoding"] = codec
    if not codec.startswith("utf") and not account.options.encoding:
        others = [other for other in ("gb18030", "big5hkscs") if other != codec]
        message = _("The encoding was taken to be {encoding}. If the text looks garbled, choose another.")
        account.guessed(
            message.format(encoding=_(ENCODINGS.get(codec, codec))),
            *(Fix(_(ENCODINGS[other]), "encoding", other) for other in others),
        )
    if not codec.startswith(("utf-16", "utf-32")):
        data = data.rstrip(b"\0\x1a")  # old programs pad or mark a file's end with these
        if b"\0" in data:
            raise not_a_table()
    return Text(data, codec)


def not_a_table() -> WorkbenchError:
    return WorkbenchError(
        _(
            "It is damaged, or not a table in a known format. Save it as .xlsx or .csv. "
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


def _first_foreign_lines(data: bytes) -> bytes:
    for start in range(0, len(data), _SAMPLE_BYTES):
        block = data[start : start + _SAMPLE_BYTES]
        if not block.isascii() and (found := _NOT_ASCII.search(block)):
            first = start + found.start()
            line = max(data.rfind(b"\n", 0, first) + 1, first - 200)
            return data[line : line + _SAMPLE_BYTES]
    return b""


def _region() -> bytes | None:
    """A hint for short files, which several encodings fit."""
    name = locale.getlocale()[0] or ""
    return b"cn" if name.endswith(("_CN", "_China")) else None
