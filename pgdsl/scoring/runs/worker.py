"""One worker's job: from a chunk of sentences to finished columns."""

from collections import Counter
from collections.abc import Sequence
from itertools import chain
from operator import attrgetter
from typing import Any

import attrs
import numpy as np

from pgdsl.errors import InputError
from pgdsl.io.results import Batch
from pgdsl.parsing.scores import SentenceScores
from pgdsl.scoring.measures.combining import (
    NO_ROW,
    Grouping,
    combine_measure,
    combine_status,
    combine_surprisal,
    in_unit,
)
from pgdsl.scoring.models.protocol import LanguageModel, WordReader
from pgdsl.scoring.runs.chunks import Chunk
from pgdsl.scoring.runs.contexts import read_texts, score_texts
from pgdsl.scoring.runs.options import EXACT, Context, Level, RunOptions, Unit
from pgdsl.scoring.runs.report import FailedSentence, Tally
from pgdsl.scoring.runs.rows import Rows, TokenisedChunk, lay_out_rows
from pgdsl.scoring.stimuli.values import Stimuli

Columns = dict[str, Sequence[Any]]

_WORD_COLUMNS = ("sentence_id", "token_id", "token", "surprisal", "status")
_SPAN_COLUMNS = ("text", "words", "surprisal", "mean_surprisal", "status", "unknown_words")
PLACE_COLUMNS = (
    *("position", "final_stop", "added_stop", "offset"),
    *("unknown_words", "is_unknown", "is_mark"),
)


@attrs.frozen
class Scorer:
    """One model, with the *options* that it takes. Its columns' names end in *suffix*."""

    model: LanguageModel
    tokeniser: WordReader
    options: RunOptions
    suffix: str

    def score(self, chunk: Chunk) -> tuple[Rows, list[Columns], Tally]:
        """Return the rows of *chunk*, their columns under each beam, and a summary's counts."""
        options = self.options
        in_context = options.context is Context.TEXT
        words = read_texts(chunk, self.tokeniser) if in_context else None
        text = TokenisedChunk(chunk, self.tokeniser, words)
        tally, rows = _tally(text), lay_out_rows(text, options)
        unknown = text.unknown_positions() if tally.unknown else []
        grouping, labels = self._group(text, rows, unknown)
        passes = []
        for width, beam in zip(options.beam, options.beams, strict=True):
            if in_context:
                scores = score_texts(self.model, chunk, text.tokens, options)
            else:
                scores = self.model.score(text.tokens, options, beam)
            columns = labels | self._scored_columns(text, scores, grouping, labels, unknown)
            passes.append({name + self.suffix: values for name, values in columns.items()})
            tally.failures += (
                FailedSentence(chunk.label(i), chunk.sentences[i], text.words[i], s.failure, width)
                for i, s in enumerate(scores)
                if s.failure
            )
        return rows, passes, tally

    def _group(
        self, text: TokenisedChunk, rows: Rows, unknown: list[int]
    ) -> tuple[Grouping, Columns]:
        """Return the positions of each row, and the columns that are the same for any beam."""
        of_position = rows.of_position
        if not self.options.final_stop:
            of_position = np.where(text.final_stops(), NO_ROW, of_position)
        grouping = Grouping(of_position, len(rows.passages))
        labels = dict(rows.labels)
        if text.chunk.alignments:
            labels["final_stop"] = (grouping.total(text.final_stops()) > 0).tolist()
        elif self.options.line_numbers:
            labels["line"] = np.array(text.chunk.origins)[rows.passages].tolist()
        if "words" in labels or text.chunk.alignments:
            counts = np.bincount(np.array(unknown, np.intp), minlength=len(of_position))
            totals = grouping.total(counts).astype(int)
            labels |= {"unknown_words": totals.tolist(), "is_unknown": (totals > 0).tolist()}
        if self.options.tags and "token" in labels:
            labels["is_mark"] = list(map(self.tokeniser.is_mark, labels["token"]))
        return grouping, labels

    def _scored_columns(
        self,
        text: TokenisedChunk,
        scores: Sequence[SentenceScores],
        grouping: Grouping,
        labels: Columns,
        unknown: list[int],
    ) -> Columns:
        options = self.options
        surprisal = in_unit(combine_surprisal(scores, grouping), options.unit)
        # An empty region costs nothing, whereas a skipped word has no value.
        by_region = options.by is Level.REGION
        empty = 0.0 if by_region else np.nan
        unreadable = [] if self.model.scores_unknown_words else unknown
        columns: Columns = {
            "surprisal": np.where(grouping.is_empty, empty, surprisal).tolist(),
            "status": combine_status(
                scores,
                text.starts,
                grouping,
                unreadable=unreadable,
                empty="ok" if by_region else "skipped",
            ),
        }
        if "words" in labels:
            means = surprisal / np.maximum(labels["words"], 1)
            columns["mean_surprisal"] = np.where(grouping.is_empty, np.nan, means).tolist()
        for measure in options.measures:
            columns[measure.name] = combine_measure(measure, scores, grouping, options.unit, empty)
        return columns


@attrs.frozen
class Worker:
    """What every worker needs. The user's *value_count* columns follow those in *names*."""

    scorers: Sequence[Scorer]
    options: RunOptions
    names: Sequence[str]
    value_count: int

    def score(self, chunk: Chunk) -> tuple[Batch, Sequence[Tally]]:
        """Return the rows of *chunk* as columns, and each model's part of the summary."""
        (rows, *_), passes, tallies = zip(*(s.score(chunk) for s in self.scorers), strict=True)
        values = list(zip(*rows.values, strict=True)) or [()] * self.value_count
        batches = []
        for index, width in enumerate(self.options.beam):
            constants = {"beam": str(width or EXACT), "unit": self.options.unit.value}
            columns: Columns = {name: [v] * len(rows.passages) for name, v in constants.items()}
            for own in passes:
                columns |= own[index % len(own)]  # A model without a beam has one pass.
            batches.append([*(columns[name] for name in self.names), *values])
        return _interleave(batches, rows), tallies


def column_names(
    scorers: Sequence[Scorer], options: RunOptions, stimuli: Stimuli | None
) -> list[str]:
    """Return the names of pgdsl's own columns, which come before the user's."""
    names = {
        Level.WORD: [*_WORD_COLUMNS],
        Level.TOKEN: [*_WORD_COLUMNS, "word_id", "word"],
        Level.REGION: ["stimulus_id", "region", *_SPAN_COLUMNS],
        Level.SENTENCE: ["sentence_id", *_SPAN_COLUMNS],
    }[options.by]
    of_each_model = names[names.index("surprisal") :]
    names += ["beam"] * options.names_beam + ["unit"] * (options.unit is not Unit.BITS)
    for scorer in scorers:
        names += (name + scorer.suffix for name in of_each_model if scorer.suffix)
        names += (measure.name + scorer.suffix for measure in scorer.options.measures)
    if len(set(names)) < len(names):
        raise InputError("two columns would have the same name", "give the models other names.")
    added = ["added_stop"] * (options.add_stop and options.by in (Level.WORD, Level.TOKEN))
    if stimuli is None:
        return names + ["line"] * options.line_numbers + added
    names += ["stimulus_id"] * (options.by is not Level.REGION)
    if options.by in (Level.REGION, Level.SENTENCE):
        return [*names, "final_stop"]
    names += ["position", "final_stop"]
    # A table of words names its regions, if it has any, in a column of its own.
    names += ["region"] * (stimuli.has_regions and not stimuli.cells_are_words)
    names += ["offset"] * stimuli.has_critical
    # A failure takes the place of the status unknown_class, and a tag need not look like a mark.
    names += (f"is_unknown{each.suffix}" for each in scorers if each.model.has_word_classes)
    return names + ["is_mark"] * options.tags + added


def _tally(text: TokenisedChunk) -> Tally:
    words = list(chain.from_iterable(text.words))
    return Tally(
        sentences=len(text.words),
        words=len(words),
        unknown=Counter(chain.from_iterable(filter(None, map(attrgetter("unknown"), words)))),
        skipped=Counter(chain.from_iterable(filter(None, map(attrgetter("skipped"), words)))),
    )


def _interleave(batches: Sequence[Batch], rows: Rows) -> Batch:
    """Return the rows of all beams, those of one passage together, wherever a chunk ends."""
    if len(batches) == 1:
        return batches[0]
    order = np.argsort(np.tile(rows.passages, len(batches)), kind="stable").tolist()
    joined = (list(chain.from_iterable(parts)) for parts in zip(*batches, strict=True))
    return [list(map(column.__getitem__, order)) for column in joined]
