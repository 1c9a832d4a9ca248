"""A file's encoding: chardet's guess, unless the user or a byte order mark names it."""

import codecs
import re
from itertools import filterfalse, islice
from pathlib import Path

import chardet
import webencodings

from workbench.data.reading.notes import Account, Fix
from workbench.data.reading.text import Text, not_a_table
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
_WORD_BREAKS = re.compile(rb"[\x00-\x2f;]+")  # bytes that are no part of any longer character
_SAMPLED_LINES, _FEWEST_TELLING_BYTES = 500, 6


def as_text(path: Path, account: Account) -> Text:
    words = b"" if account.options.encoding else _foreign_words(path)
    name = account.options.encoding or chardet.detect(words, include_encodings=_DETECTED)["encoding"]
    named = _codec(name or "utf-8")
    with path.open("rb") as file:
        start = file.read(2**14)
    # This obeys a byte order mark.
    codec = webencodings.decode(start, webencodings.Encoding(named, codecs.lookup(named)))[1].codec_info.name
    account.used["encoding"] = codec
    if b"\0" in start.rstrip(b"\0") and not codec.startswith(("utf-16", "utf-32")):
        raise not_a_table()
    if (mark := "\ufeff".encode(codec, "ignore")) and start.startswith(mark):
        return Text(path, codec, len(mark))
    if words:
        _tell_guess(codec, words, account)
    return Text(path, codec)


def _foreign_words(path: Path) -> bytes:
    """The first words that are not ASCII, each once.

    chardet is made for prose: given whole rows, it takes a column of two Chinese words for Cyrillic.
    """
    with path.open("rb") as file:
        blocks = filterfalse(bytes.isascii, iter(lambda: file.read(2**18) + file.readline(), b""))
        lines = islice(filterfalse(bytes.isascii, b"".join(islice(blocks, 2)).splitlines()), _SAMPLED_LINES)
    words = dict.fromkeys(filterfalse(bytes.isascii, _WORD_BREAKS.split(b" ".join(lines))))
    return b"".join(word + b" " for word in words)


def _codec(name: str) -> str:
    try:
        known = webencodings.lookup(name)  # which reads gb2312 and latin1 as the larger sets that people mean
        codec = (known.codec_info if known else codecs.lookup(name)).name
        "a".encode(codec)  # rot13 and zip are codecs too
    except (LookupError, ValueError):
        message = _("There is no encoding named “{name}”. Try utf-8, gb18030 or big5.")
        raise WorkbenchError(message.format(name=name)) from None
    return {"gbk": "gb18030", "utf-8-sig": "utf-8"}.get(codec, codec)


def _tell_guess(codec: str, words: bytes, account: Account) -> None:
    """A word or so fits several encodings: 职业 in GBK is even valid UTF-8."""
    is_unicode, is_short = codec.startswith("utf"), sum(byte > 127 for byte in words) < _FEWEST_TELLING_BYTES
    if is_short or not is_unicode:
        message = _("The encoding was taken to be {encoding}. If the text looks garbled, choose another.")
        others = {"gb18030": "GBK", "big5hkscs": "Big5"}
        fixes = (Fix(title, "encoding", other) for other, title in others.items() if other != codec)
        tell = account.warn if is_short and not is_unicode else account.guessed
        tell(message.format(encoding=_(ENCODINGS.get(codec, codec))), *fixes)
