"""Counting, listing, ranking and sampling the sentences of a forest."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice, product
from math import exp, factorial, log, prod
from random import Random

from pgdsl.frames.order_models.base import Order
from pgdsl.frames.slots.orderings import Shuffle
from pgdsl.generation.derivations.forest import Alternative, Forest, Fork, log_sum
from pgdsl.grammar.orders import exchanges

#: Sentences or phrases with their log probabilities, the likeliest first.
Ranked = list[tuple[str, float]]

_TIE_DIGITS = 9
#: The most orders of one competition that are looked at to find the best that differ in spelling.
_MOST_ORDERS_SEEN = 50_000


def best_first(weights: Iterable[tuple[str, float]]) -> Ranked:
    """Return each text once with its total, the likeliest first and ties as they came."""
    terms: dict[str, list[float]] = defaultdict(list)
    for text, weight in weights:
        terms[text].append(weight)
    totals = ((text, log_sum(each)) for text, each in terms.items())
    return sorted(totals, key=lambda each: -round(each[1], _TIE_DIGITS))


def count_derivations(
    forest: Forest, copies: Callable[[Alternative, Shuffle], int] = lambda *_: 1
) -> int:
    """Return the number of paths through *forest*, with *copies* orders of a shuffle as one."""
    counts: dict[Fork, int] = {}
    for fork in forest.forks:
        counts[fork] = sum(
            prod(counts[part] for part in each.parts if isinstance(part, Fork))
            * prod(s.competition.count() // copies(each, s) for s in each.shuffles)
            for each in fork.alternatives
        )
    return counts[forest.forks[-1]]


def draw(forest: Forest, words: Sequence[str], random: Random) -> str:
    """Return one sentence, drawn exactly."""
    spoken = []
    pending: list[int | Fork] = [forest.forks[-1]]
    while pending:
        part = pending.pop()
        if isinstance(part, int):
            spoken.append(words[part])
            continue
        chosen = part.alternatives[0]
        if len(part.alternatives) > 1:
            weights = [exp(each.log_probability) for each in part.alternatives]
            [chosen] = random.choices(part.alternatives, weights)
        orders = [shuffle.competition.sample(random) for shuffle in chosen.shuffles]
        pending += reversed(_shuffled(chosen, orders))
    return " ".join(spoken)


def _shuffled(alternative: Alternative, orders: Sequence[Order]) -> list[int | Fork]:
    parts = list(alternative.parts)
    for (start, _, _), order in zip(alternative.shuffles, orders, strict=True):
        parts[start : start + len(order)] = [alternative.parts[start + each] for each in order]
    return parts


class SpeltForest:
    """A forest with its *words*. *Twins* are competitors of one kind that are spelt alike.

    Twins are only ever taken in their given order, which stands for all their permutations.
    """

    def __init__(self, forest: Forest, words: Sequence[str]) -> None:
        self.forest = forest
        self.words = words
        self._likeness: dict[Fork, int] = {}
        known: dict[object, int] = {}
        for fork in forest.forks:
            key = tuple(
                (
                    round(each.log_probability, _TIE_DIGITS),
                    tuple(map(self._look, each.parts)),
                    tuple(shuffle[:2] for shuffle in each.shuffles),
                )
                for each in fork.alternatives
            )
            self._likeness[fork] = known.setdefault(key, len(known))

    def _look(self, part: int | Fork) -> str | int:
        return self.words[part] if isinstance(part, int) else self._likeness[part]

    def twins(self, alternative: Alternative, shuffle: Shuffle) -> list[int]:
        """Return for each member of *shuffle* the number of its first twin, or its own."""
        looks = list(
            zip(shuffle.kinds, map(self._look, alternative.parts[shuffle.start :]), strict=False)
        )
        return [looks.index(look) for look in looks]

    def size(self) -> int:
        """Return how many sentences `rank` would build to list them all."""
        return count_derivations(self.forest, lambda *at: exchanges(self.twins(*at)))

    def rank(self, width: int | None = None) -> Ranked:
        """Return all sentences, or those built from the *width* best of each phrase."""
        ranked: dict[Fork, Ranked] = {}
        for fork in self.forest.forks:
            texts = (
                text for each in fork.alternatives for text in self._texts(each, ranked, width)
            )
            ranked[fork] = best_first(texts)[:width]
        return ranked[self.forest.forks[-1]]

    def _texts(
        self, alternative: Alternative, ranked: dict[Fork, Ranked], width: int | None
    ) -> Iterator[tuple[str, float]]:
        ways = [self._orders(alternative, shuffle, width) for shuffle in alternative.shuffles]
        for chosen in product(*ways):
            texts = [("", alternative.log_probability + sum(weight for _, weight in chosen))]
            for part in _shuffled(alternative, [order for order, _ in chosen]):
                endings = [(self.words[part], 0.0)] if isinstance(part, int) else ranked[part]
                texts = _concatenate(texts, endings, width)
            yield from texts

    def _orders(
        self, alternative: Alternative, shuffle: Shuffle, width: int | None
    ) -> list[tuple[Order, float]]:
        twins, competition = self.twins(alternative, shuffle), shuffle.competition
        copies = exchanges(twins)
        orders: Iterable[Order]
        if copies == 1:
            orders = (order for order, _ in islice(competition.ranked(), width))
        elif width is None or factorial(len(twins)) // copies <= _MOST_ORDERS_SEEN:
            orders = _distinct_orders(twins)
        else:
            seen = islice(competition.ranked(), min(width * copies, _MOST_ORDERS_SEEN))
            orders = {tuple(twins[each] for each in order): order for order, _ in seen}.values()
        weighed = ((order, competition.log_probability(order) + log(copies)) for order in orders)
        possible = (each for each in weighed if each[1] > -float("inf"))
        return sorted(possible, key=lambda each: -round(each[1], _TIE_DIGITS))[:width]


def next_members(twins: Sequence[int], order: Order) -> list[int]:
    """Return the members that can follow *order*: of each set of twins, the first unused."""
    unused = (member for member in reversed(range(len(twins))) if member not in order)
    return sorted({twins[member]: member for member in unused}.values())


def _distinct_orders(twins: Sequence[int]) -> list[Order]:
    orders: list[Order] = [()]
    for _ in twins:
        orders = [(*order, member) for order in orders for member in next_members(twins, order)]
    return orders


def _concatenate(texts: Ranked, endings: Ranked, width: int | None) -> Ranked:
    # With both lists sorted, i * j others beat the i-th text with the j-th ending.
    longer = [
        (f"{text} {ending}" if text else ending, weight + more)
        for place, (text, weight) in enumerate(texts, 1)
        for ending, more in endings[: width and width // place]
    ]
    return best_first(longer)[:width] if width and len(endings) > 1 else longer
