"""The words and phrases of one tree, and the work that they give a parser at each word."""

from collections.abc import Iterable, Iterator
from itertools import accumulate
from typing import NamedTuple

from pgdsl.grammar.labels import is_head, split_function
from pgdsl.grammar.trees import Tree


class Constituent(NamedTuple):
    """A phrase, or with no *children* a word, from token *start* up to *end*.

    A word's *category* is its tag, or empty if it stands in a rule among other things.
    """

    category: str
    function: str
    start: int
    end: int
    #: The position of its head word.
    head: int
    children: tuple["Constituent", ...] = ()


class NodeCounts(NamedTuple):
    """A value for each token. docs/reference/structure.md defines them."""

    top_down: list[float]
    bottom_up: list[float]
    left_corner: list[float]
    open_nodes: list[float]
    embedding_depth: list[float]


NO_COUNTS = NodeCounts([], [], [], [], [])


def read_constituents(tree: Tree, function_mark: str | None) -> Constituent | None:
    """Return the root of *tree* without its empty nodes, or None if it has no words."""
    position = 0
    path: list[tuple[str, Iterator[Tree | str], list[Constituent]]] = [("", iter([tree]), [])]
    while True:
        label, unread, children = path[-1]
        child = next(unread, None)
        if isinstance(child, str):
            children.append(Constituent("", "", position, position + 1, position))
            position += 1
        elif child is not None:
            path.append((child.label, iter(child.children), []))
        elif len(path) == 1:
            return children[0] if children else None
        else:
            path.pop()
            if children:
                path[-1][2].append(_parent(*split_function(label, function_mark), children))


def _parent(category: str, function: str, children: list[Constituent]) -> Constituent:
    first = children[0]
    if len(children) == 1 and not first.children:
        if not first.category:
            return Constituent(category, function, first.start, first.end, first.head)
        if function and is_head(first.function):
            return first._replace(function=function)
    head = next((child for child in children if is_head(child.function)), first).head
    return Constituent(category, function, first.start, children[-1].end, head, tuple(children))


def count_nodes(root: Constituent) -> NodeCounts:
    """Return the counts of phrases at each token of a tree."""
    begun, ended, announced, depth_changes = ([0.0] * root.end for _ in range(4))
    # A last child goes on with the fragment that awaits it, and so does that child's only child.
    phrases = [(root, False)]
    for phrase, is_awaited in phrases:
        if not phrase.children:
            continue
        *earlier, last = phrase.children
        begun[phrase.start] += 1
        ended[phrase.end - 1] += 1
        announced[phrase.children[0].end - 1] += 1
        if not is_awaited:
            depth_changes[phrase.children[0].end - 1] += 1
            depth_changes[phrase.end - 1] -= 1
        phrases += [(child, False) for child in earlier]
        phrases.append((last, is_awaited or bool(earlier)))
    still_open = accumulate(map(float.__sub__, begun, ended))
    return NodeCounts(begun, ended, announced, list(still_open), list(accumulate(depth_changes)))


def stack_sizes(root: Constituent) -> list[float]:
    """Return how many words and phrases are unmerged as each token arrives (Nelson et al. 2017)."""
    sizes = [0.0] * root.end
    nodes = [(root, 1.0)]
    for node, size in nodes:
        sizes[node.start] = size
        nodes += [(child, size + place) for place, child in enumerate(node.children)]
    return sizes


def top_down(root: Constituent) -> Iterable[Constituent]:
    """Return all constituents, each after its parent."""
    nodes = [root]
    for node in nodes:
        nodes += node.children
    return nodes
