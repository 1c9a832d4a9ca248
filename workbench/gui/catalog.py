"""Finding kinds of node by what the user types."""

from workbench.language import _
from workbench.nodes.registry import palette_nodes
from workbench.stream.node import Node, Palette


def find_nodes(query: str) -> list[type[Node]]:
    """Those named so first, then those that mention every word, in English or the user's language."""
    words = [_letters(word) for word in query.split()]

    def rank(kind: type[Node]) -> int:
        names = [_letters(name) for name in (_(kind.title), kind.title, kind.key)]
        if any(name.startswith("".join(words)) for name in names):
            return 0
        about = _letters(f"{_(kind.description)} {kind.description} {_(kind.palette.value)}")
        for position, text in enumerate((" ".join(names), " ".join([*names, about])), 1):
            if all(word in text for word in words):
                return position
        return -1

    kinds = [kind for palette in Palette for kind in palette_nodes(palette)]
    return sorted((kind for kind in kinds if rank(kind) >= 0), key=rank)


def _letters(text: str) -> str:
    return "".join(letter for letter in text.casefold() if letter.isalnum())
