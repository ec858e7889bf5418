"""A model's weights, estimated from text."""

import os
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from pgdsl.api.production import Producing
from pgdsl.support.errors import InputError
from pgdsl.support.files import StrPath

if TYPE_CHECKING:
    from pgdsl.fitting.weights.checkpoint import Pass
    from pgdsl.fitting.weights.estimation import WeightFit
    from pgdsl.fitting.weights.parameters import Parameters
    from pgdsl.runtime.earley.terminals import Terminals

#: A path to a text file, or the text itself: a string of lines, or a list of them.
Text = os.PathLike[str] | str | Iterable[str]


class Fitting(Producing):
    def fit_weights(
        self,
        text: Text,
        *,
        held_out: Text | float | None = None,
        tokenized: bool = False,
        prior: float = 1.0,
        iterations: int = 100,
        tolerance: float = 1e-4,
        checkpoint: StrPath | None = None,
        jobs: int | None = None,
        scheduler: str | None = None,
        on_pass: "Callable[[Pass], None]" = lambda done: None,
        advance: Callable[[int], None] = lambda sentences: None,
    ) -> "WeightFit":
        """Return the weights that inside-outside re-estimation finds for *text*.

        *held_out* is other text, or the share of *text* to set aside from its end; the weights that
        predict it best are kept. *prior* is how many observations of each category the written
        weights count for. *on_pass* and *advance* are told of each pass and of sentences done.
        """
        from pgdsl.fitting.weights.estimation import Estimation, FitOptions

        options = FitOptions(prior, iterations, tolerance, jobs, scheduler)
        training, others = self._sentences(text, tokenized), []
        if isinstance(held_out, float | int):
            if not 0 < held_out < 1 or len(training) < 2:
                raise InputError(f"cannot hold out {held_out:.0%} of {len(training)} sentences")
            cut = len(training) - min(max(1, round(held_out * len(training))), len(training) - 1)
            training, others = training[:cut], training[cut:]
        elif held_out is not None:
            others = self._sentences(held_out, tokenized)
        estimation = Estimation(self._parameters(prior), training, others, options, advance)
        return estimation.run(Path(checkpoint) if checkpoint else None, on_pass)

    def _parameters(self, prior: float) -> "Parameters":
        from pgdsl.fitting.weights.parameters import RuleProbabilities

        if not self.compiled.has_frames:
            return RuleProbabilities(self.grammar, prior)
        from pgdsl.fitting.weights.frames import FrameWeights

        return FrameWeights(self.grammar, self.analyser.compiled, prior)

    def _sentences(self, text: Text, tokenized: bool) -> "list[Terminals]":
        return list(map(self.engine.lexicon.look_up, self._token_lists(text, tokenized)))

    def _token_lists(self, text: Text, tokenized: bool) -> list[list[str]]:
        from pgdsl.experiments.chunks import text_chunks
        from pgdsl.experiments.options import RunOptions
        from pgdsl.experiments.pipeline import make_tokeniser
        from pgdsl.experiments.sources import text_source
        from pgdsl.runtime.text.lines import read_lines

        options = RunOptions(tokenized=tokenized)
        tokeniser = make_tokeniser(self.engine, options)
        blocks = read_lines(text) if isinstance(text, os.PathLike) else text_source(text)
        sentences = [
            [token for word in tokeniser.read_sentence(words) for token in word.tokens]
            for chunk in text_chunks(blocks, tokeniser, options)
            for words in chunk.sentences
        ]
        if not sentences:
            name = text if isinstance(text, os.PathLike) else "the text"
            raise InputError(f"{name} has no sentences")
        return sentences
