"""Order probabilities by listing every permutation, and tables simulated without pgdsl's code."""

import math
from collections import Counter
from itertools import combinations, permutations

import numpy as np
from scipy.special import expit, ndtr

from pgdsl.grammar.orders import ArrivalModel, ArrivalTime, ConstraintModel, Kind


def enumerate_orders(model, kinds):
    """Return the probability of each permutation of the indices; empty if none is possible."""
    if isinstance(model, ArrivalModel):
        weigh = _arrival_probability
    else:
        weigh = _constraint_weight if isinstance(model, ConstraintModel) else _precedence_weight
    orders = permutations(range(len(kinds)))
    weights = {order: weigh(model, [kinds[i] for i in order]) for order in orders}
    total = sum(weights.values())
    return {order: weight / total for order, weight in weights.items()} if total else {}


def _precedence_weight(model, order):
    return math.prod(model.probability(*pair) for pair in combinations(order, 2))


def _constraint_weight(model, order):
    def demands(constraint, one, other):
        return constraint.first.covers(one) and constraint.second.covers(other)

    return math.exp(
        -sum(
            constraint.weight
            for constraint in model.statements
            for earlier, later in combinations(order, 2)
            if demands(constraint, later, earlier)
        )
    )


def _arrival_probability(model, order):
    """Cut time into short steps; two arrivals in one step are in order half of the time."""
    edges = np.linspace(-20, 20, 8001)
    arrived = np.ones(len(edges) - 1)
    for time in map(model.time, order):
        masses = np.diff(ndtr((edges - time.mean) / time.deviation)) * arrived
        arrived = np.cumsum(masses) - masses / 2
    return masses.sum() if order else 1.0


def _pairwise_shares(log_odds):
    orders = np.array(list(permutations(range(len(log_odds)))))
    places = np.argsort(orders)
    weights = np.exp(np.einsum("oij,ij->o", places[:, :, None] < places[:, None], log_odds))
    return orders, weights / weights.sum()


class Simulation:
    """One model with random true parameters, for constituents called A, B, C and so on."""

    def __init__(self, model, size, seed):
        self.model, self.labels = model, "ABCDEFGHIJKL"[:size]
        self.random = random = np.random.default_rng(seed)
        self.options = {}
        if model == "arrival":
            self.means = np.append(0, random.normal(0, 0.5, size - 1))
            self.truth = dict(zip(self.labels[1:], self.means[1:], strict=True))
            return
        self.log_odds = np.zeros((size, size))
        if model == "precedence":
            self.log_odds = np.triu(random.normal(0, 0.6, (size, size)), 1)
            self.truth = {
                f"{self.labels[i]}<{self.labels[j]}": expit(self.log_odds[i, j])
                for i, j in combinations(range(size), 2)
            }
        else:
            weights = random.normal(0, 0.5, 2)
            self.log_odds[0, 1:], self.log_odds[1, 2] = weights
            self.truth = dict(zip(["A before _", "B before C"], weights, strict=True))
            self.options = {"constraints": list(self.truth)}

    def draw(self, count, jitter=0.0):
        """Return *count* orders, from a speaker whose parameters are off by about *jitter*."""
        size = len(self.labels)
        if self.model == "arrival":
            means = self.means + self.random.normal(0, jitter, size)
            orders = np.argsort(self.random.normal(means, 1, (count, size)))
        else:
            log_odds = self.log_odds + np.triu(self.random.normal(0, jitter, (size, size)), 1)
            orders, shares = _pairwise_shares(log_odds)
            orders = orders[self.random.choice(len(orders), count, p=shares)]
        return ["".join(self.labels[i] for i in order) for order in orders]

    def counts(self, count):
        """Return a long table of the orders that occurred, led by the alphabetical one."""
        counts = Counter({self.labels: 0})
        counts.update(self.draw(count))
        return {"order": list(counts), "count": list(counts.values())}

    def proportions(self, count):
        counts = Counter(self.draw(count))
        orders = list(map("".join, permutations(self.labels)))
        return {"order": orders, "proportion": [counts[order] / count for order in orders]}

    def trials(self, participants, count):
        """Return a row for each sentence, from participants who differ a little."""
        orders = [order for _ in range(participants) for order in self.draw(count, jitter=0.3)]
        return {"order": orders, "participant": np.repeat(range(participants), count).tolist()}

    def ratings(self, participants, items):
        """Return ratings to shift by 0, in which participants and items have tastes in orders."""
        if self.model == "arrival":
            kinds = list(map(Kind, self.labels))
            model = ArrivalModel(tuple(map(ArrivalTime, kinds, self.means)))
            shares = np.array(list(enumerate_orders(model, kinds).values()))
        else:
            _, shares = _pairwise_shares(self.log_odds)
        orders = list(map("".join, permutations(self.labels)))
        means = shares * 2 / shares.min()
        shape = (participants, items, len(means))
        ratings = means + self.random.normal(0, 0.7, shape)
        ratings += self.random.normal(0, 0.4, (participants, 1, len(means)))
        ratings += self.random.normal(0, 0.2, (1, items, len(means)))
        participant, item, cell = np.indices(shape).reshape(3, -1).tolist()
        return {
            "order": [orders[each] for each in cell],
            "participant": participant,
            "item": item,
            "rating": ratings.ravel().tolist(),
        }

    def covered(self, fit):
        """Say for each true parameter whether its interval holds it."""
        return [
            fit.intervals[name][0] <= value <= fit.intervals[name][1]
            for name, value in self.truth.items()
        ]
