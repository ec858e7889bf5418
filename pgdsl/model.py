"""`Model`: everything that a grammar can do, on one object.

The work is done by functions elsewhere. Each is imported where it is called, so that a command
loads only the libraries that it needs.
"""

from __future__ import annotations

import logging
import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import islice
from typing import TYPE_CHECKING, Any, Self, TypeAlias

from pgdsl.errors import InputError, suggest_name
from pgdsl.forms import GrammarForms
from pgdsl.grammar.mobiles import Mobile
from pgdsl.io.files import StrPath
from pgdsl.io.results import ResultTable
from pgdsl.options import build, take
from pgdsl.prose import counted
from pgdsl.scoring.models.kinds import column_suffix
from pgdsl.scoring.runs.options import RunOptions
from pgdsl.scoring.stimuli.sources import Source, file_source, text_source
from pgdsl.scoring.stimuli.values import Layout, stimuli_from_regions

if TYPE_CHECKING:
    import pgdsl
    from pgdsl.fitting.texts import Text
    from pgdsl.grammar.grammar import Grammar
    from pgdsl.io.tables import TableSource
    from pgdsl.mobiles.best import MobileReader
    from pgdsl.scoring.models.protocol import LanguageModel
    from pgdsl.scoring.runs.pipeline import Run

#: Names of constituents, the earliest first, in a list or with commas between them.
Arrival = str | Sequence[str]
#: A string as a reader sees it, or a list of the grammar's own tokens.
Sentence = str | Sequence[str]
#: Further models for a table: one, several, or several by the ends of their columns' names.
Models: TypeAlias = "Model | StrPath | Iterable[Model | StrPath] | Mapping[str, Model | StrPath]"

DRAWINGS = ("automaton", "frame", "mobile", "slots", "tree")
MOST_WORDS_SAMPLED = 1000
MOST_WORDS_LISTED = 40
MOST_SENTENCES_LISTED = 100_000
_LOG = logging.getLogger("pgdsl")


def load(grammar: StrPath) -> Model:
    """Return the model of a ``.pg``, ``.pgc``, ``.cfg`` or ``.pcfg`` file or a bundled grammar.

    ``hf:OWNER/NAME`` is a neural model from Hugging Face, and a folder may hold one too.
    The file is read when the model is first used, which is when its errors are raised. Later
    changes to the file do not reach the model.
    """
    return Model(grammar)


class Model(GrammarForms):
    """A grammar, for production and for comprehension, or a neural model. `load` returns one.

    *on_warnings* gets each warning once; by default they go to the logger ``pgdsl``. A *mobile* is
    given as text, as the name of one in the grammar, or as a `Mobile`.
    """

    @classmethod
    def from_text(cls, text: str, name: str = "<text>") -> Self:
        """Return the model of the ``.pg`` source *text*."""
        from pgdsl.language.loading import read_grammar

        return cls(read_grammar(text, name))

    @classmethod
    def from_grammar(cls, grammar: Grammar) -> Self:
        """Return the model of a grammar that was built in Python, checked as a file would be."""
        from pgdsl.frames.flattening import print_grammar

        return cls.from_text(print_grammar(grammar))

    def changed(self, *lines: str) -> Model:
        """Return a model in which each of *lines* sets a number, as ``:set`` does in the REPL.

        A line is a rule with its new weight, or a line of an ``arrival`` or ``weights`` block.
        """
        from pgdsl.language.modules.changes import apply_changes

        return Model(apply_changes(self.loaded, lines), self._warn)

    def compile(self, output: StrPath | None = None) -> dict[str, str]:
        """Return a report of the tables that were built; store them if *output* names a file."""
        from pgdsl.pcfg.storage.pgc import write_pgc

        if output is not None and not str(output).lower().endswith(".pgc"):
            raise InputError(f"{output} does not end in .pgc, as a compiled grammar's name must")
        if output is not None:
            write_pgc(self.compiled, output)
        return dict(self.compiled.report)

    def word_frequencies(self) -> dict[str, float]:
        """Return how often the grammar expects each word of its lexicon in a sentence."""
        from pgdsl.pcfg.masses.frequencies import word_frequencies

        return word_frequencies(self.compiled)

    def export(self, output: StrPath | None = None, *, notation: str | None = None) -> str:
        """Return the compiled rules as a grammar that gives every sentence the same probability.

        *notation* is ``pg``, or ``pcfg`` for NLTK; the name of the file *output* can say which.
        """
        from pgdsl.pcfg.export import export_rules

        return export_rules(self.compiled, output, notation)

    # Surprisal

    def surprisal(self, text: str | Iterable[str], **options: Any) -> ResultTable:
        """Return the surprisal of each word of *text*: a string, or a list of them.

        The *options* and the rows are those of ``pgdsl run``, and its messages are in ``notes``.
        *also* is a further model for the same table, a list of them, or a dict that names them.
        """
        return self._table(text_source(text), **options)

    def score_file(self, path: StrPath, **options: Any) -> ResultTable:
        """Return the surprisal of each word in a file of plain text."""
        return self._table(file_source(path, Layout(), is_table=False), **options)

    def score_regions(
        self, stimuli: Iterable[Sequence[str]], names: Sequence[str] | None = None, **options: Any
    ) -> ResultTable:
        """Return the surprisal of each region of *stimuli*, each a list of its regions' texts."""
        return self._table(stimuli_from_regions(stimuli, names), **{"by": "region", **options})

    def score_stimuli(self, table: TableSource, **options: Any) -> ResultTable:
        """Return the surprisals for a spreadsheet or a data frame, with all its columns."""
        from pgdsl.scoring.stimuli.layouts import read_stimuli

        return self._table(read_stimuli(table, Layout(**take(Layout, options))), **options)

    def run(
        self,
        source: Source,
        options: RunOptions,
        notify: Callable[[str], None],
        also: Models = (),
    ) -> Run:
        """Return the run behind all those tables, whose rows can be written as they come."""
        from pgdsl.scoring.runs.pipeline import Run

        if isinstance(also, Model | str | os.PathLike):
            also = [also]
        others: dict[str, LanguageModel] = {}
        for key, each in also.items() if isinstance(also, Mapping) else (("", m) for m in also):
            if not key and isinstance(each, str) and (named := re.fullmatch(r"(\w+)=(.+)", each)):
                key, each = named.groups()
            model = each if isinstance(each, Model) else Model(each, self._on_warnings)
            name = key or column_suffix(model.name)
            if name in others:
                raise InputError(f"two models are called {name}", "name one: --also NAME=MODEL.")
            others[name] = model.language_model
        return Run(self.language_model, source, options, notify, others)

    def _table(self, source: Source, also: Models = (), **options: Any) -> ResultTable:
        notes: list[str] = []
        run = self.run(source, build(RunOptions, options), notes.append, also)
        table = ResultTable.from_batches(run.names, run.batches())
        run.summarise()
        return ResultTable(table.columns, notes=tuple(notes))

    # Parsing

    def parser(self) -> pgdsl.Parser:
        """Return a parser that is fed one word at a time, and can be forked."""
        from pgdsl.parsing.parser import Parser

        return Parser(self.engine)

    def trace(self, sentence: str, **options: Any) -> pgdsl.Trace:
        """Return the parser's steps through one *sentence*, each worked out when it is needed.

        The *options* that matter are *beam*, *ranking*, *tokenized* and *tags*.
        """
        from pgdsl.scoring.tracing import trace_sentences

        chosen = build(RunOptions, {**options, "split": False})
        traced = list(islice(trace_sentences(self.engine, text_source(sentence), chosen), 2))
        if len(traced) != 1:
            raise InputError("a trace is of one sentence, under one beam")
        return traced[0].trace

    def parses(
        self, sentence: Sentence, top: int = 1, *, annotated: bool = False
    ) -> list[pgdsl.Parse]:
        """Return the *top* best trees of *sentence*, the best first; none if it is rejected.

        *sentence* is a string as a reader sees it, or a list of the grammar's own tokens. With
        *annotated*, labels keep their annotation and intermediate nodes stay.
        """
        return self.engine.analyses.parses(self.engine.tokens(sentence), top, annotated=annotated)

    def partial_parses(
        self, beginning: Sentence, top: int = 1, *, annotated: bool = False
    ) -> list[pgdsl.Parse]:
        """Return the *top* best analyses of the *beginning* of a sentence, as `parses` does."""
        tokens = self.engine.tokens(beginning)
        return self.engine.analyses.partial_parses(tokens, top, annotated=annotated)

    def count_parses(self, sentence: Sentence) -> int | float:
        """Return the exact number of trees of *sentence*, which a cycle makes ``math.inf``."""
        return self.engine.analyses.count(self.engine.tokens(sentence))

    def conllu(self, text: str | Iterable[str], **options: Any) -> str:
        """Return the best tree of each sentence of *text* as dependencies, in CoNLL-U."""
        from pgdsl.scoring.conllu import conllu_lines

        lines = conllu_lines(
            self.engine, text_source(text), build(RunOptions, options), _LOG.warning
        )
        return "".join(f"{line}\n" for line in lines)

    def readings(
        self, text: str | Iterable[str], word: str | int, **options: Any
    ) -> pgdsl.Readings:
        """Return the probability of each function of the phrase of *word*, after each later word.

        *word* can be a position, counted from 1. The *options* are those of ``pgdsl readings``.
        """
        from pgdsl.scoring.readings.options import ReadingOptions
        from pgdsl.scoring.readings.table import follow_readings

        return follow_readings(self.engine, text_source(text), word, build(ReadingOptions, options))

    def stimulus_readings(
        self, table: TableSource, word: str | int | None = None, **options: Any
    ) -> pgdsl.Readings:
        """Return the `readings` of a table of stimuli; by default, those of its critical words."""
        from pgdsl.scoring.readings.options import ReadingOptions
        from pgdsl.scoring.readings.table import follow_readings
        from pgdsl.scoring.stimuli.layouts import read_stimuli

        stimuli = read_stimuli(table, Layout(**take(Layout, options)))
        return follow_readings(self.engine, stimuli, word, build(ReadingOptions, options))

    def best_mobile(self, sentence: Sentence) -> pgdsl.ParsedMobile:
        """Return the likeliest mobile of *sentence*, with its probability and its slot table."""
        return self.best_mobiles(sentence)[0]

    def best_mobiles(self, sentence: Sentence, top: int = 1) -> list[pgdsl.ParsedMobile]:
        """Return the *top* likeliest mobiles of *sentence*, or all if it has fewer."""
        from pgdsl.studies.suites.judgements import Case, run_cases

        if found := self._mobile_reader.read(self.engine.tokens(sentence), top):
            return found
        case = Case("", "", "", sentence if isinstance(sentence, str) else " ".join(sentence), True)
        raise InputError(run_cases(self.language_model, [case], str, None).verdicts[0].detail)

    @cached_property
    def _mobile_reader(self) -> MobileReader:
        from pgdsl.mobiles.best import MobileReader

        analyser = self.analyser  # A grammar without frames is refused before it is compiled.
        return MobileReader(self.engine, analyser)

    # Production

    @cached_property
    def mobiles(self) -> dict[str, Mobile]:
        """The mobiles that the grammar names."""
        return {str(each.name): each.mobile for each in self.analyser.compiled.mobiles}

    def mobile(self, mobile: str | Mobile) -> Mobile:
        """Return the mobile that *mobile* spells or names."""
        from pgdsl.language.syntax.mobiles import read_mobile

        if isinstance(mobile, Mobile):
            return mobile
        if named := self.mobiles.get(mobile):
            return named
        read = read_mobile(mobile)
        is_unknown = len(read.nodes) == 1 and not self.analyser.knows(read.nodes[0].lemma)
        if is_unknown and (hint := suggest_name(mobile, self.mobiles)):
            raise InputError(f"the grammar has no word or mobile {mobile}", hint)
        return read

    def orders(self, mobile: str | Mobile, *, arrival: Arrival | None = None) -> pgdsl.Orders:
        """Return the distribution over the sentences of *mobile*, to list, rank, score or sample.

        With *arrival*, the constituents that it names arrive first and the others as written.
        """
        from pgdsl.generation.orders.distribution import Orders

        names = re.findall(r"[^\s,]+", arrival) if isinstance(arrival, str) else arrival
        orders = Orders(self.analyser, self.mobile(mobile), names)
        for note in orders.notes:
            _LOG.warning("note: %s", note)
        return orders

    def generate(self, mobile: str | Mobile, *, arrival: Arrival | None = None) -> str:
        """Return the most probable sentence of *mobile*."""
        return self.orders(mobile, arrival=arrival).best()

    def speak(self, mobile: str | Mobile, *, like: str | None = None) -> pgdsl.Speaker:
        """Return a speaker that is fed the constituents of *mobile* as they arrive.

        It makes the choices that most probably give the sentence *like*, by default the best.
        """
        from pgdsl.generation.incremental.speaker import Speaker

        return Speaker(self.analyser, self.mobile(mobile), like)

    def trace_production(
        self, mobile: str | Mobile, sentence: str | None = None, *, arrival: Arrival | None = None
    ) -> pgdsl.ProductionTrace:
        """Return the steps by which *mobile* becomes *sentence*, by default its most probable."""
        from pgdsl.generation.incremental.traces import trace_sentence

        return trace_sentence(self.orders(mobile, arrival=arrival), sentence)

    def why_not(self, mobile: str | Mobile, sentence: str) -> pgdsl.Explanation:
        """Return the word, feature, slot or arc that keeps *mobile* from yielding *sentence*."""
        from pgdsl.generation.why_not.search import explain

        return explain(self.analyser, self.mobile(mobile), sentence)

    def sample(
        self, count: int = 1, *, seed: int | None = None, most_words: int = MOST_WORDS_SAMPLED
    ) -> list[str]:
        """Return *count* sentences, drawn from all that have at most *most_words* tokens."""
        return list(self.draw_sentences(count, seed=seed, most_words=most_words))

    def draw_sentences(
        self, count: int, *, seed: int | None = None, most_words: int = MOST_WORDS_SAMPLED
    ) -> Iterator[str]:
        """Yield the sentences of `sample` without holding them all."""
        from pgdsl.pcfg.sampling import Sampler

        if count < 0 or most_words < 0:
            sentences, words = counted(count, "sentence"), counted(most_words, "word")
            raise InputError(f"cannot draw {sentences} of up to {words}")
        sampler = Sampler(self.compiled.rules)
        yield from map(" ".join, sampler.draw(count, most_words, seed))
        if sampler.rejected:
            message = "%s draws had over %s words, and were drawn again"
            _LOG.warning(message, f"{sampler.rejected:,}", f"{most_words:,}")

    def shortest(self, count: int, *, most_words: int = MOST_WORDS_LISTED) -> list[str]:
        """Return the *count* shortest sentences of up to *most_words* tokens, or all there are."""
        from pgdsl.generation.sentences.enumeration import shortest_sentences

        if not (1 <= count <= MOST_SENTENCES_LISTED and 0 <= most_words <= MOST_WORDS_LISTED):
            raise InputError(
                f"a list has from 1 to {MOST_SENTENCES_LISTED:,} sentences, "
                f"of up to {MOST_WORDS_LISTED} words"
            )
        listed = list(islice(shortest_sentences(self.compiled.rules, most_words), count))
        if len(listed) < count:
            _LOG.info("these are all the sentences of up to %s words", most_words)
        return list(map(" ".join, listed))

    # Drawings, each of which gives text, SVG and, for a graph, DOT

    def draw(self, kind: str, subject: str = "") -> pgdsl.Drawing:
        """Return what ``draw_KIND`` makes of *subject*."""
        if kind not in DRAWINGS:
            raise InputError(f"cannot draw {kind}", f"choose from {', '.join(DRAWINGS)}.")
        drawing: pgdsl.Drawing = getattr(self, f"draw_{kind}")(subject)
        return drawing

    def draw_automaton(self, category: str | None = None) -> pgdsl.Drawing:
        """Return the linearizer of *category*, by default the one with the most slots."""
        from pgdsl.frames.pictures import draw_automaton

        return draw_automaton(self.analyser.compiled, category)

    def draw_frame(self, name: str) -> pgdsl.Drawing:
        """Return the frame called *name* with all that it inherits, or the frames of a lemma."""
        from pgdsl.frames.pictures import draw_frames

        return draw_frames(self.analyser.compiled, name)

    def draw_mobile(self, mobile: str | Mobile) -> pgdsl.Drawing:
        """Return the unified frames of *mobile*, as in its most probable sentence."""
        from pgdsl.generation.pictures import draw_mobile

        return draw_mobile(self.orders(mobile))

    def draw_slots(
        self, mobile: str | Mobile, sentence: str | None = None, *, arrival: Arrival | None = None
    ) -> pgdsl.Drawing:
        """Return the slot table of *sentence*, by default the most probable one of *mobile*."""
        return self.orders(mobile, arrival=arrival).slots(sentence).draw()

    def draw_tree(self, sentence: str) -> pgdsl.Drawing:
        """Return the best parse of *sentence*, or the best partial one if it is unfinished."""
        parses = self.parses(sentence) or self.partial_parses(sentence)
        if not parses:
            raise InputError(f'the grammar has no tree for "{sentence}"', "pgdsl run says why.")
        return parses[0].tree.draw()

    # Testing and fitting

    def test(
        self,
        cases: StrPath | Iterable[StrPath] = (),
        *,
        where: Mapping[str, str] | None = None,
        beam: int | None = None,
        eos: bool = False,
        jobs: int | None = None,
        advance: Callable[[int], None] = lambda words: None,
    ) -> pgdsl.Verdicts:
        """Return the verdicts on *cases*, or else on the grammar's accept and reject lines.

        Cases are tables with the columns ``sentence`` and ``judgement``, of which *where* picks
        rows by their values; or SyntaxGym suites, or folders or archives of those.
        """
        from pgdsl.studies.suites import judgements, runs, syntaxgym

        sources = [cases] if isinstance(cases, str | os.PathLike) else list(cases)
        tables = [source for source in sources if judgements.is_table(source)]
        if where and not tables:
            raise InputError("only the rows of a table of judgements can be picked")
        judged = [case for each in tables for case in judgements.table_cases(each, where or {})]
        suites = syntaxgym.read_suites(source for source in sources if source not in tables)
        if not sources:
            judged = judgements.grammar_cases(self.grammar, self.path.name if self.path else "")
            if not judged:
                hint = 'add a line such as accept "the owl hoots", or name a file of cases.'
                raise InputError("the grammar has no accept or reject lines", hint)
        if judged:  # A neural model rejects nothing.
            self._require_grammar()
        model = self.language_model
        verdicts = judgements.run_cases(model, judged, self._describe, beam)
        if not suites:
            return verdicts
        return verdicts + runs.run_suites(
            model, suites, beam=beam, eos=eos, jobs=jobs, advance=advance
        )

    def _describe(self, tokens: list[str]) -> str:
        """Return the best analysis of a sentence: its mobile if it has one, or else its tree."""
        if self.compiled.has_frames and (found := self._mobile_reader.read(tokens)):
            return found[0].text
        return str(self.parses(tokens)[0].tree)

    def evaluate(
        self,
        treebanks: StrPath | Iterable[StrPath],
        *,
        only: str | Iterable[str] = (),
        brackets: bool = True,
        crossing: Any = "raise",
        jobs: int | None = None,
        advance: Callable[[int], None] = lambda trees: None,
        **reading: Any,
    ) -> ResultTable:
        """Return coverage, bits a token and labelled F1 on the trees at some paths, as one row.

        *only* is the *hold_out* of a `Treebank`, which also takes *format* and *skip_broken*. Trees
        are read with this grammar's tokens and letter case. *advance* is told of the trees done.
        """
        from pgdsl.treebanks.evaluation.figures import evaluate_treebank
        from pgdsl.treebanks.transforms.conventions import Conventions
        from pgdsl.treebanks.treebank import Treebank

        settings = self.compiled.settings
        conventions = Conventions(
            tokenisation=settings.tokenisation, letter_case=settings.letter_case, crossing=crossing
        )
        treebank = Treebank(treebanks, conventions, hold_out=only, **reading)
        return evaluate_treebank(self.engine, treebank, brackets, jobs, advance)

    def fit_weights(self, text: Text, **options: Any) -> pgdsl.WeightFit:
        """Return the weights that inside-outside re-estimation finds for *text*.

        The *options* are those of ``pgdsl fit weights``. *held_out* is other text, or the share of
        *text* to set aside from its end. *checkpoint* is a file to go on from. *on_pass* and
        *advance* are told of each pass and of sentences done.
        """
        from pgdsl.fitting.weights.from_text import fit_weights

        frames = self.analyser.compiled if self.compiled.has_frames else None
        return fit_weights(self.loaded, frames, self.engine, text, **options)

    def count_weights(
        self,
        parsed: StrPath | Iterable[StrPath],
        *,
        relations: StrPath | None = None,
        defaults: bool = False,
        advance: Callable[[int], None] = lambda sentences: None,
        **options: Any,
    ) -> pgdsl.CorpusFit:
        """Return the weights of frames, words and branches that *parsed* CoNLL-U files show.

        *relations* names the table that maps their relations to functions. The *options* are
        *prior* and *iterations*, and those and *defaults* are as in ``pgdsl fit weights``.
        """
        from pgdsl.fitting.corpus.fits import count_weights
        from pgdsl.fitting.corpus.observations import observe
        from pgdsl.fitting.weights.options import FitOptions

        fitting = build(FitOptions, options)
        return count_weights(self.grammar, observe(parsed, relations, advance), fitting, defaults)

    def fit_lexicon(
        self,
        parsed: StrPath | Iterable[StrPath],
        *,
        at_least: int = 2,
        parts: StrPath | None = None,
        frequencies: str = "none",
        relations: StrPath | None = None,
        advance: Callable[[int], None] = lambda sentences: None,
    ) -> pgdsl.CorpusFit:
        """Return ``word`` lines and weights for the lemmas of *parsed* CoNLL-U files.

        *parts* and *frequencies* are as in ``pgdsl fit lexicon``.
        """
        from pgdsl.fitting.corpus.fits import count_lexicon
        from pgdsl.fitting.corpus.observations import observe

        return count_lexicon(
            self.grammar, lambda: observe(parsed, relations, advance), at_least, parts, frequencies
        )

    def extend(
        self,
        *,
        words: StrPath | Mapping[str, int] | Iterable[str] = (),
        text: Text | None = None,
        at_least: int = 1,
        tokenized: bool = False,
    ) -> pgdsl.Extension:
        """Return the grammar with the words that it lacks and that count *at_least* so much.

        *words* is the path of a list, or words, or words with their counts. A new word takes its
        categories and its weight from the class of unknown words that it was in.
        """
        from pgdsl.fitting.lexicon.from_text import extend

        tokeniser = self.engine.tokeniser(tokenized=tokenized)
        return extend(self.loaded, tokeniser, words, text, at_least, tokenized)
