"""Scores a study's words again, with the options of the run that made a predictor.

A run's table records only its beams and its unit. Its other options are told by their values.
"""

from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from typing import TYPE_CHECKING, Any

import numpy as np

from pgdsl.compute.arrays import Floats, Integers
from pgdsl.errors import InputError
from pgdsl.io.tables import Table
from pgdsl.scoring.measures.catalogue import measure_of
from pgdsl.scoring.runs.options import EXACT
from pgdsl.studies.reading_times.texts import Places
from pgdsl.studies.run_tables import cells_of

if TYPE_CHECKING:
    import pgdsl

Options = dict[str, Any]

#: Options are tried on the sentences that hold so many of the first words.
_SAMPLE_WORDS = 500
#: A table may have been saved with two decimals.
_ROUNDING = 0.01


class Rescorer:
    """Gives the measure of a *predictor* for *words* in any order."""

    def __init__(
        self, model: "pgdsl.Model", predictor: str, words: Sequence[str], places: Places
    ) -> None:
        self._model, self._predictor, self._words, self.places = model, predictor, words, places
        self.measure = known.name if (known := measure_of(predictor)) else "surprisal"

    def score(self, order: Integers, options: Options) -> Floats:
        """Return the values of the words in the rows *order*, when they are read in that order."""
        is_text = "context" in options
        items = self.places.texts.to_struct().rank("dense") if is_text else self.places.sentence
        stimuli = {
            "item": np.asarray(items)[order].tolist(),
            "word": [self._words[row] for row in order],
        }
        table = self._model.score_stimuli(
            stimuli, measures=[self.measure], split=is_text, **options
        )
        values = np.array(table[self.measure], float)
        if options.get("add_stop"):  # That stop may have a row of its own.
            values = values[[not row["added_stop"] or row["token"] != "." for row in table]]
        if len(values) != len(order):
            raise InputError(f"{self._model.name} does not give one value for each word")
        return values

    def find_options(self, values: Floats, sweep: Mapping[str, Table]) -> tuple[Options, float]:
        """Return the options that give most of the predictor's *values*, and that share of them."""
        order, sentence = self.places.in_order(), self.places.sentence
        sample = order[sentence[order] <= sentence[order[:_SAMPLE_WORDS][-1]]]
        is_known = np.isfinite(values[sample])
        best: tuple[Options, float] | None = None
        for options in self._candidates(sweep):
            try:
                found = self.score(sample, options)
            except InputError:
                if best is None:
                    raise
                continue
            agrees = np.isclose(found, values[sample], rtol=0, atol=_ROUNDING)[is_known]
            share = float(agrees.mean()) if len(agrees) else 1.0
            best = (options, share) if best is None or share > best[1] else best
            if share == 1:
                break
        assert best
        return best

    def _candidates(self, sweep: Mapping[str, Table]) -> Iterator[Options]:
        """Yield the options that the run may have had, the plainest first."""
        takes = self._model.language_model.takes
        widths = (width for width in sweep if self._predictor.endswith(f"_beam_{width}"))
        width = next(widths, next(iter(sweep)))
        recorded: Options = {"unit": "nats"} if cells_of(sweep[width], "unit")[0] == "nats" else {}
        readers: list[Options] = [{}]
        if "beam" in takes and width not in ("", EXACT):
            recorded["beam"] = width
            readers.append({"ranking": "forward"})
        if "context" in takes:
            readers.append({"context": "text"})
        cuts = [{}, {"tokenized": True}, *[{"tags": True}] * ("tags" in takes)]
        stops = [{}, {"final_stop": False}, {"add_stop": True}]
        for cut, stop, reader in product(cuts, stops, readers):
            yield recorded | reader | cut | stop


def as_flags(options: Options) -> str:
    """Return *options* as ``pgdsl run`` takes them."""
    flags = (
        f"--{'no-' * (value is False)}{name.replace('_', '-')}"
        + f" {value}" * isinstance(value, str)
        for name, value in options.items()
    )
    return " ".join(flags)
