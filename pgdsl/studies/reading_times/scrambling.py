"""Controls for a predictor: the values that the same words have in the wrong context."""

from collections.abc import Sequence

import numpy as np

from pgdsl.compute.arrays import Floats
from pgdsl.errors import InputError
from pgdsl.studies.reading_times.rescoring import Options, Rescorer
from pgdsl.studies.reading_times.texts import Places

#: How many exchanges a control's gain is the mean of.
_EXCHANGES = 5
_MOST_UNSCORED = 0.1


def exchanged(values: Floats, words: Sequence[str], places: Places, seed: int) -> list[Floats]:
    """Return versions of *values* in which a word has that of the same word somewhere else.

    A word that occurs once keeps its value.
    """
    order = places.in_order()
    known = order[np.isfinite(values[order])]
    forms = np.unique(np.array(words)[known], return_inverse=True)[1]
    random, versions = np.random.RandomState(seed), []
    for _ in range(_EXCHANGES):
        shuffled = np.lexsort((random.permutation(len(known)), forms))
        # Each takes the value of the next of its form, and the last that of the first.
        is_last = np.diff(forms[shuffled], append=-1) != 0
        donors = np.arange(len(known)) + 1
        donors[is_last] = np.flatnonzero(np.roll(is_last, 1))
        versions.append(values.copy())
        versions[-1][known[shuffled]] = values[known[shuffled[donors]]]
    return versions


def rescored(rescorer: Rescorer, options: Options, seed: int) -> Floats:
    """Return each word's value when the model reads its sentence with the words in a random order.

    The first and the last word stay, so that the capital and the stop are where they belong.
    """
    places, measure = rescorer.places, rescorer.measure
    order = places.in_order()
    ranks = np.random.RandomState(seed).uniform(size=len(order))
    ranks[places.in_sentence[order] == 1], ranks[places.is_sentence_final[order]] = -1, 2
    order = order[np.lexsort((ranks, places.sentence[order]))]
    values = np.empty(len(order))
    values[order] = rescorer.score(order, options)
    is_scored = np.isfinite(values)
    if is_scored.mean() < 1 - _MOST_UNSCORED:
        raise InputError(
            f"in scrambled text, {1 - is_scored.mean():.0%} of the words have no {measure}",
            hint="--scramble needs a model that can read any order, such as a treebank grammar.",
        )
    return np.where(is_scored, values, values[is_scored].mean())
