"""Weighted rules under construction. A category that would equal an earlier one is that one."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from math import isclose
from typing import TypeVar

from pgdsl.frames.fusions import Tag
from pgdsl.pcfg.from_frames.names import Names

#: Weights that differ by less than this share of their size differ by rounding alone.
_ROUNDING = 1e-13

Body = tuple[int, ...]
Key = TypeVar("Key")


def total_by_key(weighted: Iterable[tuple[Key, float]]) -> dict[Key, float]:
    """Return the total weight of each distinct key."""
    totals: dict[Key, float] = {}
    for key, weight in weighted:
        totals[key] = totals[key] + weight if key in totals else weight
    return totals


class RuleStore:
    """Numbered categories, each with weighted *bodies* and perhaps weighted *words*.

    Here and throughout the package weights meet only ``+ - * /``, so that a fit can trace them.
    """

    def __init__(self, taken: Iterable[str], naming: Names) -> None:
        self.naming = naming
        self.names: list[str] = []
        self.bodies: list[dict[Body, float]] = []
        self.words: dict[int, dict[str, float]] = {}
        #: The categories that a rule has as the one word that they stand for.
        self.texts: dict[int, str] = {}
        #: What the words of each category that has any are forms of.
        self.tags: dict[int, Tag] = {}
        #: The categories that hold a verb without its particle, or the reverse. The frames that
        #: such words belong to are given as bits; see `Particles`.
        self.unpaired: dict[int, int] = {}
        self._name_counts = Counter(taken)
        self._by_bodies: dict[tuple[str, frozenset[Body]], list[int]] = defaultdict(list)

    def add(self, name: str = "") -> int:
        """Return a new category, by default a helper. A name that is in use gets a number."""
        name = name or self.naming.helper
        self._name_counts[name] += 1
        count = self._name_counts[name]
        numbered = name if count == 1 else f"{name}.{count}"
        if count > 1 and numbered in self._name_counts:
            return self.add(name)
        self._name_counts[numbered] = self._name_counts[numbered] or 1
        return self.name(numbered)

    def add_word(self, text: str) -> int:
        """Return a new category for *text*, which rules show as that word if it is one."""
        category = self.add()
        if len(text.split()) == 1:
            self.texts[category] = text
        return category

    def name(self, name: str) -> int:
        """Return a new category that is called just *name*."""
        self.names.append(name)
        self.bodies.append({})
        return len(self.names) - 1

    def exactly(self, bodies: dict[Body, float], name: str = "") -> int:
        """Return a category with these weighted *bodies*."""
        alike = self._by_bodies[name, frozenset(bodies)]
        for category in alike:
            known = self.bodies[category]
            if all(isclose(known[body], w, rel_tol=_ROUNDING) for body, w in bodies.items()):
                return category
        alike.append(self.add(name))
        self.bodies[-1] = bodies
        frames = 0
        for child in next(iter(bodies), ()):
            frames ^= self.unpaired.get(child, 0)
        if frames:
            self.unpaired[alike[-1]] = frames
        return alike[-1]

    def either(self, bodies: dict[Body, float], name: str = "") -> tuple[Body, float]:
        """Return one weighted body that stands for all of *bodies*."""
        if len(bodies) == 1:
            return next(iter(bodies.items()))
        category, total = self.normalised(bodies, name)
        return (category,), total

    def normalised(self, bodies: dict[Body, float], name: str = "") -> tuple[int, float]:
        """Return a category of *bodies* and its factor. Those in proportion then share one."""
        total = sum(bodies.values())
        return self.exactly({body: w / total for body, w in bodies.items()}, name), total

    def factorise(self, bodies: dict[Body, float]) -> dict[Body, float]:
        """Return fewer bodies that derive the same: those that end alike become one."""
        by_end: dict[Body, dict[Body, float]] = defaultdict(dict)
        for body, weight in bodies.items():
            cut = len(body) - (len(body) > 1)
            by_end[body[cut:]][body[:cut]] = weight
        fewer = by_end.pop((), {})
        by_start: dict[Body, dict[Body, float]] = defaultdict(dict)
        for end, starts in by_end.items():
            start, weight = self.either(self.factorise(starts) if len(starts) > 1 else starts)
            by_start[start][end] = weight
        for start, ends in by_start.items():
            end, weight = self.either(ends)
            fewer[start + end] = weight
        return fewer

    def find_live(self, roots: Iterable[int], defined: Iterable[int]) -> set[int]:
        """Return the categories that *roots* lead to in trees that end.

        Those in *defined* have their rules elsewhere.
        """
        roots = list(roots)
        ending = {*defined, *self.words}
        count = None
        while count != len(ending):
            count = len(ending)
            heads = (n for n in range(len(self.bodies)) if n not in ending)
            ending.update(n for n in heads if any(map(ending.issuperset, self.bodies[n])))
        live = set(roots)
        while roots:
            for body in self.bodies[roots.pop()]:
                if ending.issuperset(body):
                    roots += (child for child in body if child not in live)
                    live.update(body)
        return live

    def respell(self, category: int, text: str) -> int:
        """Return a copy of a *category* of single words, each of them spelt *text*."""
        copy = self.add(self.names[category])
        for (child,), weight in self.bodies[category].items():
            self.bodies[copy][self.respell(child, text),] = weight
        if category in self.words:
            self.tags[copy] = Tag()
            self.words[copy] = {text: sum(self.words[category].values())}
        return copy
