"""The parameters of the three models of the order in which constituents arrive."""

import math
from collections import Counter
from collections.abc import Hashable, Iterable

import attrs

from pgdsl.grammar.diagnostics import Span


def exchanges(kinds: Iterable[Hashable]) -> int:
    """Return in how many ways constituents of the same kind can change places."""
    return math.prod(map(math.factorial, Counter(kinds).values()))


def _as_set(values: Iterable[str]) -> frozenset[str]:
    return frozenset(values)


@attrs.frozen
class Kind:
    """A label with attribute values, such as ``SUBJ[pronoun]``.

    It describes one constituent, or, as a pattern, all that have its label and at least its
    values. A pattern whose *label* is None takes any label.
    """

    label: str | None = None
    values: frozenset[str] = attrs.field(default=frozenset(), converter=_as_set)

    def covers(self, other: "Kind") -> bool:
        """Say whether everything of the kind *other* is of this kind too."""
        return self.label in (None, other.label) and self.values <= other.values

    @property
    def specificity(self) -> int:
        """How many demands this pattern makes."""
        return (self.label is not None) + len(self.values)

    def __str__(self) -> str:
        values = f"[{', '.join(sorted(self.values))}]" if self.values else ""
        return f"{self.label or ''}{values}" or "_"


@attrs.frozen
class PairStatement:
    """Something said about one kind coming before another."""

    first: Kind
    second: Kind
    span: Span | None = attrs.field(default=None, eq=False, repr=False, kw_only=True)

    def direction(self, one: Kind, other: Kind) -> int:
        """Return 1 if this puts *one* first, -1 if *other*, and 0 if it says neither or both."""
        forwards = self.first.covers(one) and self.second.covers(other)
        backwards = self.first.covers(other) and self.second.covers(one)
        return forwards - backwards


@attrs.frozen
class Precedence(PairStatement):
    """The probability that *first* arrives before *second*; it may be 0 or 1."""

    probability: float


@attrs.frozen
class Constraint(PairStatement):
    """Each pair with *second* before *first* divides an order's odds by e to the *weight*."""

    weight: float


@attrs.frozen
class ArrivalTime:
    """The mean and the standard deviation of the time at which a *kind* arrives."""

    kind: Kind
    mean: float
    deviation: float = 1.0
    span: Span | None = attrs.field(default=None, eq=False, repr=False, kw_only=True)


@attrs.frozen
class PrecedenceModel:
    """Pairs are tossed independently, and cycles discarded (Kempen & Harbusch 2001)."""

    statements: tuple[Precedence, ...] = ()

    def probability(self, one: Kind, other: Kind) -> float:
        """Return the probability that *one* arrives before *other*, when they are alone.

        The most specific statement decides, the last of equals; with none it is 0.5.
        """
        fitting = [each for each in reversed(self.statements) if each.direction(one, other)]
        if not fitting:
            return 0.5
        chosen = max(fitting, key=lambda each: each.first.specificity + each.second.specificity)
        return chosen.probability if chosen.direction(one, other) > 0 else 1 - chosen.probability


@attrs.frozen
class ConstraintModel:
    """A log-linear model, with one violation for each pair that is out of order."""

    statements: tuple[Constraint, ...] = ()

    def log_odds(self, one: Kind, other: Kind) -> float:
        """Return the log odds of *one* before *other*: all the constraints add up."""
        return sum(each.weight * each.direction(one, other) for each in self.statements)


@attrs.frozen
class ArrivalModel:
    """Constituents arrive at independent, normally distributed times (Thurstone 1927)."""

    statements: tuple[ArrivalTime, ...] = ()

    def time(self, constituent: Kind) -> ArrivalTime:
        """Return the most specific statement, the last of equals; with none the mean is 0."""
        fitting = (each for each in reversed(self.statements) if each.kind.covers(constituent))
        return max(
            fitting, key=lambda each: each.kind.specificity, default=ArrivalTime(constituent, 0.0)
        )


OrderModel = PrecedenceModel | ConstraintModel | ArrivalModel


def override(old: OrderModel, new: OrderModel) -> OrderModel:
    """Return *old* with *new* laid over it.

    Precedences and times stay where *new* says nothing. Constraints add up, so weights that
    were fitted together make sense only together: they replace all of *old*, as does a model
    of another type.
    """
    if isinstance(old, PrecedenceModel) and isinstance(new, PrecedenceModel):
        pairs = tuple(
            each
            for each in old.statements
            if not any(later.direction(each.first, each.second) for later in new.statements)
        )
        return PrecedenceModel(pairs + new.statements)
    if isinstance(old, ArrivalModel) and isinstance(new, ArrivalModel):
        times = tuple(
            each
            for each in old.statements
            if not any(later.kind.covers(each.kind) for later in new.statements)
        )
        return ArrivalModel(times + new.statements)
    return new
