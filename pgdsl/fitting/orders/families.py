"""The three order models as functions of a vector of unbounded parameters."""

import math
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from itertools import combinations, starmap
from typing import Any

import attrs
import numpy as np

from pgdsl.compute.arrays import Floats, Integers
from pgdsl.fitting.orders.observations.data import KindOrder, OrderData
from pgdsl.frames.order_models.arrival import arrival_masses
from pgdsl.frames.order_models.competition import compete
from pgdsl.frames.order_models.pairwise import PairwiseCompetition
from pgdsl.frames.order_models.quadrature import integrals_above, integrals_below
from pgdsl.grammar.orders import (
    ArrivalModel,
    ArrivalTime,
    Constraint,
    ConstraintModel,
    Kind,
    OrderModel,
    Precedence,
    PrecedenceModel,
    exchanges,
)

#: From parameters to some orders' log weights, and the derivatives of those, one row an order.
Scorer = Callable[[Floats], tuple[Floats, Floats]]

_ORDERS_AT_ONCE = 256


class Family(ABC):
    """One model for the kinds of one table. All parameters at 0 means no preference at all."""

    name: str
    #: What a parameter is, for a report.
    meaning: str
    parameters: list[str]
    #: Parameters that the model has, but about which the table says nothing.
    absent: Sequence[str] = ()

    @abstractmethod
    def scorer(self, orders: Sequence[KindOrder]) -> Scorer:
        """Return the function that weighs *orders*."""

    @abstractmethod
    def model(self, theta: Floats) -> OrderModel:
        """Return the model with the parameters *theta*. One that is NaN is not stated."""

    @abstractmethod
    def log_total(self, theta: Floats, order: KindOrder) -> tuple[float, Floats]:
        """Return the log of the weight of all orders of these kinds, and its derivatives."""

    def knows(self, kinds: KindOrder) -> bool:
        """Say whether there are parameters for everything that matters to these constituents."""
        return True

    def natural(self, theta: float) -> float:
        """Return a parameter as a grammar writes it."""
        return theta


class _PairwiseFamily(Family):
    """Each pair's log odds is a sum of parameters, so an order's log weight is linear in them."""

    @abstractmethod
    def _pair_features(self, one: Kind, other: Kind) -> Floats:
        """Return the derivatives of the log odds of *one* before *other*."""

    def scorer(self, orders: Sequence[KindOrder]) -> Scorer:
        # This matrix turns parameters into the log weights of the orders.
        features = np.zeros((len(orders), len(self.parameters)))
        kinds, batches = _number_kinds(orders)
        for rows, numbered in batches:
            for left, right in combinations(numbered.T, 2):
                pairs, which = np.unique(left * len(kinds) + right, return_inverse=True)
                members = (divmod(pair, len(kinds)) for pair in pairs.tolist())
                halves = [self._pair_features(kinds[i], kinds[j]) / 2 for i, j in members]
                features[rows] += np.array(halves)[which]
        return lambda theta: (features @ theta, features)

    def log_total(self, theta: Floats, order: KindOrder) -> tuple[float, Floats]:
        competition = compete(self.model(theta), order)
        assert isinstance(competition, PairwiseCompetition)
        before = competition.pair_probabilities()
        log_total = -competition.log_probability(range(len(order))) - math.log(exchanges(order))
        expected = np.zeros(len(theta))
        for i, j in combinations(range(len(order)), 2):
            features = self._pair_features(order[i], order[j])
            log_total += float(features @ theta) / 2
            expected += features * (before[i][j] - 0.5)
        return log_total, expected


class PrecedenceFamily(_PairwiseFamily):
    """A parameter is the log odds of one pair of kinds that meet in some condition."""

    name = "precedence"
    meaning = "probability that the first arrives before the second"

    def __init__(self, data: OrderData) -> None:
        met = {pair for each in data.conditions for pair in combinations(each.kinds, 2)}
        names = {
            (one, other): f"{data.kinds[one]}<{data.kinds[other]}"
            for one, other in combinations(data.kinds, 2)
        }
        pairs = [pair for pair in names if pair in met or pair[::-1] in met]
        self._numbers = {pair: number for number, pair in enumerate(pairs)}
        self.parameters = [names[pair] for pair in pairs]
        self.absent = [
            name
            for (one, other), name in names.items()
            if (one, other) not in self._numbers and one.label != other.label
        ]

    def _pair_features(self, one: Kind, other: Kind) -> Floats:
        features = np.zeros(len(self.parameters))
        for pair, sign in (((one, other), 1), ((other, one), -1)):
            if pair in self._numbers:
                features[self._numbers[pair]] = sign
        return features

    def model(self, theta: Floats) -> OrderModel:
        stated = _stated(self._numbers, theta)
        return PrecedenceModel(tuple(Precedence(a, b, self.natural(x)) for (a, b), x in stated))

    def knows(self, kinds: KindOrder) -> bool:
        return all(self._pair_features(*pair).any() for pair in combinations(set(kinds), 2))

    def natural(self, theta: float) -> float:
        return (1 + math.tanh(theta / 2)) / 2


class ConstraintFamily(_PairwiseFamily):
    """A parameter is the weight of one constraint."""

    name = "constraints"
    meaning = "weight: the log odds lost for each pair out of order"

    def __init__(self, constraints: Sequence[Constraint]) -> None:
        self._constraints = constraints
        self.parameters = [f"{each.first} before {each.second}" for each in constraints]

    def _pair_features(self, one: Kind, other: Kind) -> Floats:
        return np.array([each.direction(one, other) for each in self._constraints], float)

    def model(self, theta: Floats) -> OrderModel:
        stated = _stated(self._constraints, theta)
        return ConstraintModel(tuple(attrs.evolve(each, weight=x) for each, x in stated))


class ArrivalFamily(Family):
    """A parameter is a kind's mean arrival time. The commonest kind has none: it arrives at 0."""

    name = "arrival"

    def __init__(self, data: OrderData) -> None:
        frequencies: Counter[Kind] = Counter()
        for condition, size in zip(data.conditions, data.shares().sizes[data.starts], strict=True):
            frequencies.update(dict.fromkeys(condition.kinds, size))
        self._reference = max(data.kinds, key=frequencies.__getitem__)
        self._kinds = [kind for kind in data.kinds if kind != self._reference]
        self.parameters = [data.kinds[kind] for kind in self._kinds]
        self.meaning = f"mean arrival time after {data.kinds[self._reference]}, in deviations"

    def scorer(self, orders: Sequence[KindOrder]) -> Scorer:
        kinds, batches = _number_kinds(orders)
        is_own = np.array([[kind == each for each in self._kinds] for kind in kinds], float)

        def score(theta: Floats) -> tuple[Floats, Floats]:
            log_weights, slopes = np.empty(len(orders)), np.empty((len(orders), len(theta)))
            for rows, numbered in batches:
                log_weights[rows], by_place = _score_arrivals(is_own @ theta, numbered)
                slopes[rows] = np.einsum("op,opk->ok", by_place, is_own[numbered])
            return log_weights, slopes

        return score

    def log_total(self, theta: Floats, order: KindOrder) -> tuple[float, Floats]:
        return -math.log(exchanges(order)), np.zeros(len(theta))

    def model(self, theta: Floats) -> OrderModel:
        times = starmap(ArrivalTime, _stated(self._kinds, theta))
        return ArrivalModel((ArrivalTime(self._reference, 0.0), *times))

    def knows(self, kinds: KindOrder) -> bool:
        return set(kinds) <= {self._reference, *self._kinds}


def _stated(subjects: Iterable[Any], theta: Floats) -> list[tuple[Any, float]]:
    return [pair for pair in zip(subjects, theta.tolist(), strict=True) if not math.isnan(pair[1])]


def _number_kinds(
    orders: Sequence[KindOrder],
) -> tuple[list[Kind], list[tuple[Integers, Integers]]]:
    """Return the kinds, and for each length of order: which orders have it, as kinds' numbers."""
    numbers: dict[Kind, int] = {}
    numbered = [[numbers.setdefault(kind, len(numbers)) for kind in order] for order in orders]
    lengths = np.array([len(order) for order in orders])
    rows_by_length = (np.flatnonzero(lengths == length) for length in np.unique(lengths))
    return list(numbers), [
        (rows, np.array([numbered[row] for row in rows])) for rows in rows_by_length
    ]


def _score_arrivals(means: Floats, orders: Integers) -> tuple[Floats, Floats]:
    """Return each order's log probability, and its derivative by the mean in each place.

    These are the integrals of `order_models.arrival` for many orders at once, run from both
    ends so that they give the derivatives too.
    """
    points, masses = arrival_masses([(mean, 1.0) for mean in means.tolist()], orders.shape[1])
    offsets = points - means[:, None]
    probabilities, slopes = np.empty(len(orders)), np.empty(orders.shape)
    for start in range(0, len(orders), _ORDERS_AT_ONCE):
        batch = slice(start, start + _ORDERS_AT_ONCE)
        places = orders[batch].T
        forwards = [masses[places[0]]]
        for kinds in places[1:]:
            forwards.append(masses[kinds] * integrals_below(forwards[-1]))
        probabilities[batch] = forwards[-1].sum(axis=1)
        later = np.ones_like(forwards[0])
        for place, kinds in reversed(list(enumerate(places))):
            slopes[batch, place] = np.einsum("ot,ot,ot->o", forwards[place], later, offsets[kinds])
            if place:
                later = integrals_above(masses[kinds] * later)
    probabilities = np.maximum(probabilities, 1e-300)
    return np.log(probabilities), slopes / probabilities[:, None]
