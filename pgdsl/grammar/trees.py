"""The one tree type of treebanks and parses."""

import attrs


@attrs.frozen
class Tree:
    """A labelled node. A child that is a ``str`` is a word; no children is an empty element."""

    label: str
    children: tuple["Tree | str", ...] = ()

    def __str__(self) -> str:
        return print_brackets(self)

    def words(self) -> list[str]:
        """Return the words under this node, from left to right."""
        words = []
        pending: list[Tree | str] = [self]
        while pending:
            node = pending.pop()
            if isinstance(node, str):
                words.append(node)
            else:
                pending.extend(reversed(node.children))
        return words


_ESCAPES = str.maketrans({"(": "-LRB-", ")": "-RRB-", " ": "_"})


def print_brackets(tree: Tree) -> str:
    """Return *tree* on one line of Penn brackets, with ``(`` as ``-LRB-`` and a space as ``_``."""
    pieces = []
    # A stack and no recursion: a parse of a long sentence can be very deep. None closes a bracket.
    pending: list[Tree | str | None] = [tree]
    while pending:
        node = pending.pop()
        if node is None:
            pieces.append(")")
        elif isinstance(node, str):
            pieces.append(f" {node.translate(_ESCAPES)}")
        else:
            pieces.append(f" ({node.label.translate(_ESCAPES)}")
            pending.extend((None, *reversed(node.children)))
    return "".join(pieces)[1:]
