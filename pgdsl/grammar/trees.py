"""The one tree type of treebanks and parses."""

import attrs


@attrs.frozen
class Tree:
    """A labelled node. A child that is a ``str`` is a word; no children is an empty element."""

    label: str
    children: tuple["Tree | str", ...] = ()
