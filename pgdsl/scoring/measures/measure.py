"""The record of a measure. Commands import the measures for their help, so keep imports light."""

from collections.abc import Callable, Sequence
from enum import Enum, StrEnum, auto
from typing import Any

import attrs

from pgdsl.io.results import cell_text

#: From a model's reading of a sentence to a value for each token, and one more for its end.
Compute = Callable[[Any], Sequence[Any]]


class Needs(Enum):
    """What a measure reads, which decides the models and the beams that can give it."""

    SURPRISAL = auto()
    #: The whole distribution that each token is drawn from.
    PREDICTIONS = auto()
    #: The chart from which the surprisals are read, which is then kept for each sentence.
    CHART = auto()
    #: Sums over all trees of the words so far.
    EXPECTATIONS = auto()
    #: Anything else that a grammar knows: its derivations and their trees.
    DERIVATIONS = auto()


class Combine(StrEnum):
    """How the values of tokens become that of a word, a region or a sentence."""

    SUM = "sum"
    FIRST = "before its first token"
    LAST = "after its last token"
    SAME = "the same"


@attrs.frozen
class Measure:
    """A column that a run can give. A *logarithm* is computed in bits, and converted to nats.

    Where there is no value, *compute* gives NaN, or None if the values are not real numbers.
    """

    name: str
    help: str
    needs: Needs
    combine: Combine
    logarithm: bool
    compute: Compute


def measure(
    needs: Needs, combine: Combine, *, logarithm: bool = False
) -> Callable[[Compute], Measure]:
    """Make a measure of a function, with its name, and its docstring's first paragraph as help."""

    def record(compute: Compute) -> Measure:
        summary = " ".join((compute.__doc__ or "").partition("\n\n")[0].split())
        return Measure(compute.__name__, summary, needs, combine, logarithm, compute)

    return record


class Ranked(tuple[tuple[Any, float], ...]):
    """Words or trees with their probabilities, the likeliest first."""

    def __str__(self) -> str:
        return " | ".join(f"{outcome} {cell_text(probability)}" for outcome, probability in self)
