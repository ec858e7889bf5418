"""A whole run: text or stimuli in, and rows out as fast as the workers finish them."""

from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence
from itertools import chain, takewhile
from math import nan

import attrs

from pgdsl.compute.workers import map_in_order
from pgdsl.errors import InputError
from pgdsl.io.results import Batch
from pgdsl.prose import counted
from pgdsl.scoring.models.protocol import LanguageModel
from pgdsl.scoring.runs.chunks import Chunk, cut_into_chunks, splitting_language
from pgdsl.scoring.runs.contexts import whole_texts
from pgdsl.scoring.runs.options import EXACT, Context, Level, RunOptions
from pgdsl.scoring.runs.report import COVERAGE_COLUMNS, Report, unknown_words
from pgdsl.scoring.runs.rows import INPUT_ROW
from pgdsl.scoring.runs.worker import PLACE_COLUMNS, Scorer, Worker, column_names
from pgdsl.scoring.stimuli.sources import Source
from pgdsl.scoring.stimuli.values import Stimuli

#: The options that only some kinds of model take.
_PARTICULAR = ("beam", "tags", "context", "window")


class Run:
    """The table for *source*, with the columns *names*. Notes on it go to *notify*.

    The models in *also* add columns that end in their keys. The first *model* decides where
    sentences end. *word_count* is None for a stream, whose length is not yet known.
    """

    def __init__(
        self,
        model: LanguageModel,
        source: Source,
        options: RunOptions,
        notify: Callable[[str], None],
        also: Mapping[str, LanguageModel] | None = None,
    ) -> None:
        stimuli = source if isinstance(source, Stimuli) else None
        if options.by is Level.REGION and not (stimuli and stimuli.has_regions):
            raise InputError(
                "there are no regions to sum over",
                hint="give a table with --region-columns or --region-mark, or use --by sentence.",
            )
        scorers = _scorers(model, also or {}, options)
        self._options, self._notify, self._tokeniser = options, notify, scorers[0].tokeniser
        self._reports = [Report(each.model, each.options, notify, each.suffix) for each in scorers]
        self._assumed = list(stimuli.notes if stimuli else ())
        self._chunks: Iterable[Chunk] = self._noting(
            cut_into_chunks(source, self._tokeniser, options)
        )
        language = splitting_language(self._tokeniser, options, stimuli.split if stimuli else None)
        if language and not options.language:
            self._assumed.append(f"sentences end by the rules for --language {language}")
        if options.context is Context.TEXT:
            self._chunks = whole_texts(self._chunks)
            texts = f"each of {len(stimuli.items):,} stimuli" if stimuli else "all of the input"
            self._assumed.append(f"{texts} is one text")
        self.word_count: int | None = None
        if not isinstance(source, Iterator):
            self._chunks = list(self._chunks)
            self.word_count = sum(chunk.word_count for chunk in self._chunks)
        own_names = column_names(scorers, options, stimuli)
        user_names = stimuli.columns if stimuli else ()
        self.names = own_names + _renamed(user_names, own_names, self._assumed.append)
        #: The columns that only say where in the stimuli a row belongs, and the user's own.
        self.carried_names = [
            name for name in self.names if name in PLACE_COLUMNS or name not in own_names
        ]
        self._reorders = bool(stimuli and stimuli.reorders)
        hidden = [INPUT_ROW] * self._reorders
        self._empty_rows = _empty_rows(stimuli, own_names, options) if stimuli else []
        self._worker = Worker(scorers, options, hidden + own_names, len(user_names))

    def _noting(self, chunks: Iterable[Chunk]) -> Iterator[Chunk]:
        for chunk in chunks:
            self._assumed += chunk.notes
            yield chunk

    def coverage(self) -> tuple[Sequence[str], Iterator[tuple[int, int, str, str, str]]]:
        """Return the columns and the rows of a table of the unknown tokens, without parsing."""
        return COVERAGE_COLUMNS, self._unknown_words()

    def _unknown_words(self) -> Iterator[tuple[int, int, str, str, str]]:
        words = unknown = 0
        for chunk in self._chunks:
            rows = list(unknown_words(chunk, self._tokeniser))
            words += chunk.word_count
            unknown += len({row[:2] for row in rows})
            yield from rows
        lacking = f"{unknown:,}" if unknown else "none"
        verdict = f"{self._reports[0].model.name} lacks {lacking} of the {counted(words, 'word')}"
        self._notify("\n".join([*self._assumed, verdict]))

    def batches(
        self, advance: Callable[[int], None] = lambda words: None
    ) -> Generator[Batch, None, None]:
        """Yield the rows in order, and tell *advance* how many words each batch held."""
        batches = self._scored(advance)
        yield from _in_input_order(chain(batches, self._empty_rows)) if self._reorders else batches

    def _scored(self, advance: Callable[[int], None]) -> Iterator[Batch]:
        chunks, jobs, scheduler = iter(self._chunks), self._options.jobs, self._options.scheduler
        # Workers read ahead, so at a pause in the input they must first hand over what they have.
        # A cluster is slow to connect to, and does not stop for pauses.
        for first in chunks:
            burst = (filter if scheduler else takewhile)(_has_work, chain([first], chunks))
            for batch, tallies in map_in_order(
                Worker.score, self._worker, burst, jobs=jobs, scheduler=scheduler
            ):
                yield batch
                for report, tally in zip(self._reports, tallies, strict=True):
                    report.add(tally)
                advance(tallies[0].words)

    def summarise(self) -> None:
        """Note, all at once, the models, what was assumed, and the totals of the batches so far."""
        reports = self._reports
        findings = chain.from_iterable(report.findings() for report in reports)
        lines = [*map(Report.citation, reports), *self._assumed, reports[0].size(), *findings]
        self._notify("\n".join(lines))


def _scorers(
    first: LanguageModel, also: Mapping[str, LanguageModel], options: RunOptions
) -> list[Scorer]:
    """Give each model the options and measures that it has, and refuse those that none has."""
    models = {"": first} | {f"_{name}": model for name, model in also.items()}
    names, usual = " or ".join(model.name for model in models.values()), RunOptions()
    if also and (options.by is Level.TOKEN or options.tags):
        raise InputError("models cannot share rows of tokens or of tags, since each has its own")
    for name in _PARTICULAR:
        is_taken = any(name in model.takes for model in models.values())
        if not is_taken and getattr(options, name) != getattr(usual, name):
            kind = "a neural model" if name in ("context", "window") else "a grammar"
            raise InputError(f"--{name} does not go with {names}", f"it is for {kind}.")
    for measure in options.measures:
        if not any(measure.needs in model.provides for model in models.values()):
            raise InputError(f"{names} has no {measure.name}", "that measure needs a grammar.")
    scorers = []
    for suffix, model in models.items():
        own = attrs.evolve(
            options,
            measures=tuple(each for each in options.measures if each.needs in model.provides),
            **{name: getattr(usual, name) for name in _PARTICULAR if name not in model.takes},
        )
        scorers.append(Scorer(model, model.tokeniser(own), own, suffix))
    return scorers


def _empty_rows(stimuli: Stimuli, names: Sequence[str], options: RunOptions) -> list[Batch]:
    """Return a result for each row without a word, so that the results line up with the input."""
    if options.by not in (Level.WORD, Level.TOKEN):
        return []
    of_each_model = {"surprisal": nan, "status": "skipped"}
    blank = {name: of_each_model.get(name.partition("_")[0]) for name in names}
    blank |= {"token": "", "unit": options.unit.value}
    rows = [
        (index, *map((blank | {"beam": str(width or EXACT)}).get, names), *values)
        for index, values in stimuli.empty_rows.items()
        for width in options.beam
    ]
    return [list(zip(*rows, strict=True))] if rows else []


def _in_input_order(batches: Iterable[Batch]) -> Iterator[Batch]:
    """Sort all rows by the first column, `INPUT_ROW`, and drop it and the rows that have none."""
    if columns := [list(chain.from_iterable(parts)) for parts in zip(*batches, strict=True)]:
        rows = columns.pop(0)
        order = sorted((i for i, row in enumerate(rows) if row is not None), key=rows.__getitem__)
        yield [list(map(column.__getitem__, order)) for column in columns]


def _has_work(chunk: Chunk) -> bool:
    return bool(chunk.sentences or chunk.alignments)


def _renamed(names: Sequence[str], own: Sequence[str], notify: Callable[[str], None]) -> list[str]:
    """Return the user's column *names*, with a prefix on those that pgdsl uses itself."""
    taken = {*names, *own}
    renamed = []
    for name in names:
        free = name
        if name in own:
            while free in taken:
                free = f"input_{free}"
            taken.add(free)
            notify(f"note: your column {name} is called {free} in the results")
        renamed.append(free)
    return renamed
