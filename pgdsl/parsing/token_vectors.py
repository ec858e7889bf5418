"""What both kernels take and give: a vector of weights for each token, and its probability."""

from collections.abc import Callable, Sequence
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from pgdsl.compute.arrays import Flags, Floats, Integers, Values, starts_from_lengths
from pgdsl.compute.kernels import kernel_part
from pgdsl.parsing.exact.arithmetic import Ring, is_nonzero


class Tokens(NamedTuple):
    """Sentences of tokens, each a sparse vector: the weight with which each category gives it.

    Tokens with the same key must have the same vector, since a shared prefix is parsed once.
    """

    sentence_starts: Integers
    keys: Integers
    #: Where each token's vector lies in *categories* and *weights*.
    firsts: Integers
    stops: Integers
    categories: Integers
    weights: Values


class Token(NamedTuple):
    categories: Integers
    weights: Values


class Conditionals(NamedTuple):
    """Each token's weight given those before it: NaN after a sentence's first zero."""

    weights: Values
    #: Whether some analysis came close to underflow just before the token.
    near_underflow: Flags


class Predictions(NamedTuple):
    """Before each token: the forward weight of each category, and the weight of ending there."""

    categories: Floats
    endings: Floats
    #: Whether these are natural logarithms, since the weights could leave the range of floats.
    logarithmic: bool = False


def look_up_tokens(tables: Any, sentences: Sequence[Sequence[int]]) -> Tokens:
    """Return the lexical entries of sentences of terminals. A negative terminal has none."""
    starts = starts_from_lengths(np.fromiter(map(len, sentences), np.int64, len(sentences)))
    terminals = np.fromiter(chain.from_iterable(sentences), np.int64, starts[-1])
    firsts, stops = (tables.entry_starts.take(at, mode="clip") for at in (terminals, terminals + 1))
    return Tokens(starts, terminals, firsts, stops, tables.entry_categories, tables.entry_weights)


@kernel_part
def token_at(tokens: Tokens, position: int) -> Token:
    first, stop = tokens.firsts[position], tokens.stops[position]
    return Token(tokens.categories[first:stop], tokens.weights[first:stop])


def over_sentences(build_column: Callable[..., bool]) -> Callable[..., int]:
    """Return a kernel's outer loop, which keeps the columns that a sentence shares with the last.

    The loop returns the first sentence for which *build_column* lacks room, or else *stop*.
    """

    @kernel_part
    def loop(
        ring: Ring, chart: Any, tokens: Tokens, first: int, stop: int, found: Any, context: Any
    ) -> int:
        for sentence in range(first, stop):
            start = tokens.sentence_starts[sentence]
            for column in range(tokens.sentence_starts[sentence + 1] - start):
                at = start + column
                if column >= chart.built[0] or chart.keys[column] != tokens.keys[at]:
                    chart.built[0], chart.keys[column] = column, tokens.keys[at]
                    chart.near_underflow[column] = False
                    last, following = token_at(tokens, max(at - 1, 0)), token_at(tokens, at)
                    if not build_column(ring, chart, column, last, following, *context):
                        return sentence
                    chart.built[0] = column + 1
                found.weights[at] = chart.weights[column]
                found.near_underflow[at] = chart.near_underflow[column]
                if not is_nonzero(ring, chart.weights[column]):
                    break
        return stop

    return loop
