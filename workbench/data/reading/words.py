"""Cleaning a cell's text, and the words that mean a missing value or name a field."""

import re
from collections.abc import Sequence
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from workbench.data.reading.grid import mask, matches, trimmed
from workbench.data.values import Mask

ERROR_CELLS = (
    *("#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!"),
    *("#SPILL!", "#CALC!", "#GETTING_DATA", "#FIELD!", "#BLOCKED!", "#CONNECT!", "#BUSY!", "#UNKNOWN!"),
    *(f"Err:{code}" for code in range(501, 541)),  # LibreOffice's
)
ALWAYS_MISSING = ("", "?", "？", "\\N", *ERROR_CELLS)
LIKELY_MISSING = ("na", "n/a", "n.a.", "nan", "null", "<na>", "(null)", "nat")
"""In a text column these are categories, but the user is told of them."""
MISSING_NUMBER = (
    *LIKELY_MISSING,
    *("none", "nil", "missing", "n.a", "缺失", "空", "空值"),
    *("-", "--", "---", "–", "—", "——", "－", ".", "..", "...", "…", "/", "\\", "／"),
)

_USUAL_NAME = re.compile(
    r"(\w{1,12}[ _-])?(name|id|code|type|kind|category|class|group|label|status|title|text|comment|age|sex"
    r"|gender|city|town|state|country|region|address|e-?mail|phone|department|job|role|product|item|word"
    r"|description|score|grade|price|value|result|question|answer)"
    r"|\w{0,4}(姓名|名称|编号|代码|类型|类别|分类|状态|性别|城市|省份|地区|地址|邮箱|部门|职业|职位"
    r"|班级|专业|等级|内容|评论|标签|结果|问题|答案|备注)",
    re.IGNORECASE,
)
# The ways in which exports keep a spreadsheet from changing a text: ="007", '007, `007 and '=1+1.
_GUARDED = r"""(?s)^="([^"]*)"$|^['`](\d[\d.,:/ xX-]*)$|^'(\s*[=+\-@＝＋－＠].*)$"""


def cleaned(texts: Any) -> Any:
    words = trimmed(texts)
    if any(pc.any(pc.starts_with(words, guard)).as_py() for guard in "='`"):
        return trimmed(pc.replace_substring_regex(words, _GUARDED, r"\1\2\3"))
    return words


def with_accents_alike(words: Any) -> Any:
    """A word with a separate accent, as macOS writes it, takes the spelling of a twin that has it joined."""
    if pc.all(pc.string_is_ascii(words)).as_py() is not False or not matches(words, r"\p{M}").any():
        return words
    joined = words.filter(pc.not_equal(words, pc.utf8_normalize(words, "NFD")))
    return pc.coalesce(joined.take(pc.index_in(words, pc.utf8_normalize(joined, "NFD"))), words)


def among(words: Any, listed: tuple[str, ...]) -> Mask:
    return mask(pc.is_in(words, pa.array(listed, pa.string())))


def are_usual_names(texts: Sequence[str]) -> bool:
    """Where no number stands under a word, only the words themselves can show a row to hold names."""
    return len(texts) > 1 and all(_USUAL_NAME.fullmatch(text.strip()) for text in texts)


def is_missing_number(words: Any) -> Mask:
    return among(pc.ascii_lower(words), MISSING_NUMBER)
