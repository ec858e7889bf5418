"""Mobiles as their users write them: lemmas and functions, in no order."""

from typing import NamedTuple

import attrs

from pgdsl.grammar.features import Features


class MobileNode(NamedTuple):
    """A lemma, and the function that it has under the node numbered *parent* (-1 at the root)."""

    parent: int
    function: str
    lemma: str
    features: Features = ()


@attrs.frozen
class Mobile:
    """A tree whose nodes are listed each after its parent, so that no depth is too great."""

    nodes: tuple[MobileNode, ...]

    def children(self) -> list[list[int]]:
        """Return the numbers of each node's children."""
        children: list[list[int]] = [[] for _ in self.nodes]
        for number, node in enumerate(self.nodes[1:], 1):
            children[node.parent].append(number)
        return children

    def paths(self) -> list[str]:
        """Return each node's address, such as ``CMP.SUBJ``. A second ``MOD`` is ``MOD2``."""
        paths = [""]
        seen: dict[tuple[int, str], int] = {}
        for parent, function, _, _ in self.nodes[1:]:
            count = seen[parent, function] = seen.get((parent, function), 0) + 1
            paths.append(extend_path(paths[parent], f"{function}{count if count > 1 else ''}"))
        return paths


def extend_path(path: str, step: str) -> str:
    """Return the address of the branch *step* under the node at *path*."""
    return f"{path}.{step}" if path else step


@attrs.frozen
class NamedMobile:
    name: str
    mobile: Mobile
