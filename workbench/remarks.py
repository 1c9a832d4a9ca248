"""Sentences that are kept with their values filled in, such as a model's notes.

A file holds them in English, so that it is the same whoever saves it, and memory holds them in the user's
language. A sentence is carried across by finding the message that it was made from.
"""

import re
from collections.abc import Iterator
from functools import cache
from io import BytesIO
from typing import Annotated, NamedTuple

from pydantic import AfterValidator, PlainSerializer

from workbench import language
from workbench.translations import Catalog

_PLACEHOLDER = re.compile(r"\{(\w+)[^{}]*\}")
# Placeholders that hold the program's own words. The others hold the user's, which must stay as they are.
_PHRASES = {"reason", "edit", "place", "learner", "step"}
_LISTS = {"names", "others"}
"""These hold the user's words, but may end in a phrase: "a, b and 3 more"."""


class _Wording(NamedTuple):
    source: str
    singular: str
    plural: str


def translated(english: str) -> str:
    return _carried(english, to_english=False)


def in_english(text: str) -> str:
    return _carried(text, to_english=True)


Remark = Annotated[str, AfterValidator(translated), PlainSerializer(in_english, when_used="json")]


def _carried(text: str, to_english: bool, is_list: bool = False) -> str:
    catalog = language.catalog()
    if not text or not isinstance(catalog, Catalog):
        return text
    for wording, longest_part in _wordings(catalog, to_english):
        if longest_part not in text or not (match := _pattern(wording.source).fullmatch(text)):
            continue
        if is_list and not _LISTS.intersection(match.groupdict()):
            continue
        return _filled(wording, match.groupdict(), to_english)
    return text


def _filled(wording: _Wording, values: dict[str, str], to_english: bool) -> str:
    for name in values.keys() & (_PHRASES | _LISTS):
        values[name] = _carried(values[name], to_english, is_list=name in _LISTS)
    template = wording.singular if values.get("count") == "1" else wording.plural
    return _PLACEHOLDER.sub(lambda found: values.get(found[1], "1"), template)


@cache
def _wordings(catalog: Catalog, to_english: bool) -> list[tuple[_Wording, str]]:
    """Each with its longest fixed part. Those with the most fixed text, the surest matches, come first."""
    from babel.messages.mofile import read_mo

    def every() -> Iterator[_Wording]:
        for message in read_mo(BytesIO(catalog.compiled)):
            if not message.id or not message.string or message.context:
                continue
            english = [message.id] if isinstance(message.id, str) else message.id
            local = message.string if isinstance(message.string, str) else message.string[-1]
            if _is_too_loose(english[-1]):
                continue
            if to_english:
                yield _Wording(local, english[0], english[-1])
            else:
                yield from (_Wording(form, local, local) for form in english)

    parts = {wording: _PLACEHOLDER.split(wording.source)[::2] for wording in every()}
    worded = sorted(parts, key=lambda wording: -sum(map(len, parts[wording])))
    return [(wording, max(parts[wording], key=len)) for wording in worded]


def _is_too_loose(english: str) -> bool:
    """Such as "{output} of {input}", which would fit sentences that were not made from it."""
    fixed, placeholders = _PLACEHOLDER.subn(" ", english)
    return bool(placeholders) and len(re.findall(r"\w+", fixed)) < 2


@cache
def _pattern(template: str) -> re.Pattern[str]:
    pieces, seen = [], set()
    for position, piece in enumerate(_PLACEHOLDER.split(template)):
        if position % 2 == 0:
            pieces.append(re.escape(piece))
        else:
            pieces.append(f"(?P={piece})" if piece in seen else f"(?P<{piece}>.*?)")
            seen.add(piece)
    return re.compile("".join(pieces), re.DOTALL)
