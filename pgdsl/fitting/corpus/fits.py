"""What ``fit weights`` and ``fit lexicon`` make of parsed text: a module, and notes on it."""

from collections import Counter
from collections.abc import Callable

import attrs

from pgdsl.compute.collection import collection_paused
from pgdsl.errors import InputError
from pgdsl.fitting.corpus.choices import ChoiceCounts
from pgdsl.fitting.corpus.lexicon import make_lexicon
from pgdsl.fitting.corpus.observations import Observations
from pgdsl.fitting.corpus.order import arrival_lines
from pgdsl.fitting.corpus.readings import FrameReader, Reading
from pgdsl.fitting.corpus.stated_parts import read_stated_parts
from pgdsl.fitting.corpus.trees import ROOT
from pgdsl.fitting.corpus.weights import fit_counted_weights
from pgdsl.fitting.corpus.words import LexiconOptions
from pgdsl.fitting.weights.estimation import MODULE_TITLE
from pgdsl.fitting.weights.options import FitOptions
from pgdsl.frames.compiled import CompiledProduction, compile_production
from pgdsl.grammar.grammar import Grammar
from pgdsl.io.files import StrPath, write_grammar_text
from pgdsl.language.format.declaration_printer import print_value, print_weights
from pgdsl.prose import counted
from pgdsl.treebanks.broad.frequency_lists import read_frequency_list

_LEXICON_TITLE = "Words found by pgdsl fit lexicon."


@attrs.frozen
class CorpusFit:
    """The *statements* of a module, and *notes* on how they came about."""

    command: str
    title: str
    statements: str = attrs.field(repr=False)
    notes: tuple[str, ...]
    #: For weights, a second module with the order of arguments that the corpus shows.
    order: "CorpusFit | None" = attrs.field(default=None, repr=False)

    def module(self) -> str:
        """Return the text of the module."""
        header = "".join(f"# {line}\n" for line in (self.title, *self.notes))
        return f"{header}\n{self.statements}\n"

    def save(self, path: StrPath) -> None:
        """Write `module` to *path*."""
        write_grammar_text(path, self.module(), maker=self.command)


def count_weights(
    grammar: Grammar, corpus: Observations, options: FitOptions, as_defaults: bool
) -> CorpusFit:
    """Return the weights under which *grammar* makes each choice as often as *corpus* does."""
    compiled = _frames_of(grammar)
    readings: Counter[Reading] = Counter()
    unread, wordless = 0, _frames_without_words(compiled)
    categories = {frame.category for frame in compiled.frames.values()}
    # A heading is no sentence of a grammar that starts with a clause, but its words still count.
    fragments = categories - {grammar.start} if grammar.start in categories else set()
    with collection_paused():
        for _, reading, times in FrameReader(compiled, corpus).occurrences():
            if reading and reading.variant.frame not in wordless:
                is_fragment = reading.function == ROOT and reading.variant.category in fragments
                readings[reading._replace(function="") if is_fragment else reading] += times
            else:
                unread += times
    if not any(reading.function == ROOT for reading in readings):
        hint = "check that the text is in the grammar's language, and the table of relations."
        raise InputError("the grammar has a frame for no sentence's main word", hint)
    counts = ChoiceCounts(compiled, readings, dict.fromkeys(corpus.open_frames, corpus.word_unit))
    prior = 1 if options.prior is None else options.prior
    weights = fit_counted_weights(grammar, compiled, counts, prior, options.iterations)
    read = readings.total()
    summary = f"counted in {corpus.summary}"
    fitting = f"{read / (read + unread):.0%} of their phrases fit a frame of the grammar"
    left_out = [f"not counted, for lack of a word: {', '.join(wordless)}"] if wordless else []
    notes = summary, fitting, *left_out, *_unknown_categories(compiled, corpus)
    arrivals = "\n".join(arrival_lines(compiled, corpus))
    order = CorpusFit("fit weights", MODULE_TITLE, arrivals, (summary,))
    statements = f"%{'defaults' if as_defaults else 'override'}\n\n{print_weights(weights)}"
    return CorpusFit("fit weights", MODULE_TITLE, statements, notes, order)


def count_lexicon(
    grammar: Grammar,
    read_corpus: Callable[[], Observations],
    at_least: int,
    parts: StrPath | None,
    frequencies: str,
) -> CorpusFit:
    """Return the words that occur *at_least* so often, for use beside *grammar*.

    The corpus is read last, so that any other fault is reported at once.
    """
    if at_least < 1:
        raise InputError(f"at_least must be 1 or more, not {at_least}")
    compiled = _frames_of(grammar)
    paradigms = list(compiled.lexicon.paradigms.tables.values())
    stated = read_stated_parts(parts, paradigms) if parts else ()
    options = LexiconOptions(at_least, stated, read_frequency_list(frequencies))
    corpus = read_corpus()
    with collection_paused():
        entries, weights, rejected = make_lexicon(compiled, corpus, options)
    if not weights:
        raise InputError(f"no word of an open class occurs {counted(at_least, 'time')} in a frame")
    lemmas = {entry.headwords[0].lemma for entry in entries}
    notes = (
        f"{counted(len(lemmas), 'lemma')}, from {corpus.summary}",
        *_unknown_categories(compiled, corpus),
        *(f"left out: {counted(count, 'lemma')} {why}" for why, count in rejected.most_common()),
    )
    lines = print_value(tuple(entries), "\n")
    return CorpusFit(
        "fit lexicon", _LEXICON_TITLE, f"%defaults\n\n{lines}\n\n{print_weights(weights)}", notes
    )


def _frames_without_words(compiled: CompiledProduction) -> list[str]:
    """No weight could make the grammar expect these, and trying would distort the others."""
    lexicon = compiled.lexicon
    used = {name for lemma in lexicon.lemmas for name in lexicon.frames_of(lemma)}
    return [name for name in compiled.frames if name not in used]


def _unknown_categories(compiled: CompiledProduction, corpus: Observations) -> list[str]:
    """Return a note on the table's categories that the grammar lacks, as one may be misspelt."""
    unknown = corpus.categories - {frame.category for frame in compiled.frames.values()} - {"CONJ"}
    return [f"the grammar has no frame for {', '.join(sorted(unknown))}"] if unknown else []


def _frames_of(grammar: Grammar) -> CompiledProduction:
    if compiled := compile_production(grammar):
        return compiled
    hint = "pgdsl induce makes a grammar of rules from parsed text."
    raise InputError("counting in parsed text needs a grammar with frames", hint)
