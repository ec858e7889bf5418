"""From parsed or raw text to a broad grammar."""

import math
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack
from copy import copy
from itertools import chain
from pathlib import Path

import numpy as np

from pgdsl.compute.arrays import sum_by
from pgdsl.compute.collection import collection_paused
from pgdsl.errors import InputError
from pgdsl.grammar.grammar import Grammar
from pgdsl.grammar.settings import LetterCase, Settings, Tokenisation
from pgdsl.grammar.unknown_words import UnknownWords
from pgdsl.io.files import StrPath
from pgdsl.treebanks.broad.corpus import Corpus
from pgdsl.treebanks.broad.export import draft_grammar
from pgdsl.treebanks.broad.frequency_lists import NO_LIST, read_frequency_list
from pgdsl.treebanks.broad.lexicon import estimate_lexicon
from pgdsl.treebanks.broad.pieces import (
    MOST_TOKENS,
    TELLING_TOKENS,
    Piece,
    cut_pieces,
    read_tokens,
)
from pgdsl.treebanks.broad.saved_steps import SavedSteps
from pgdsl.treebanks.broad.valency import borrow_valencies
from pgdsl.treebanks.broad.vocabulary import build_vocabulary, choose_lemmas, choose_spellings
from pgdsl.treebanks.broad.work_folder import WorkFolder
from pgdsl.treebanks.heads.derivations import FUNCTION_MARK
from pgdsl.treebanks.heads.scheme import Scheme, choose_scheme, load_scheme
from pgdsl.treebanks.induction.plain import Induction, describe
from pgdsl.treebanks.induction.tokenisation import settle_tokenisation
from pgdsl.treebanks.raw_text import annotate
from pgdsl.treebanks.selection import Selection
from pgdsl.treebanks.sources import read_documents
from pgdsl.treebanks.transforms.conventions import ROOT, choose
from pgdsl.treebanks.transforms.markovisation import ANNOTATION_MARK, INTERMEDIATE_MARK
from pgdsl.treebanks.treebank import Treebank, refuse_broken

MOST_STATES, MOST_WORDS = 20_000, 1_000_000
#: One attachment type in this many states has a relation of its own.
_STATES_A_RELATION = 6
#: By default a rule stays if it is expected once in this many tokens.
_TOKENS_A_RULE = 500_000


def induce_broad(
    treebank: Treebank | StrPath | Iterable[StrPath],
    *,
    spacy: StrPath | None = None,
    parses: StrPath | None = None,
    scheme: StrPath | None = None,
    letter_case: str | None = None,
    states: int = 5_000,
    words: int = 300_000,
    frequencies: str | Mapping[str, float] | None = None,
    prune: float | None = None,
    fragments: float = 1e-4,
    seed: int = 0,
    checkpoint: StrPath | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    report: Callable[[str], None] = lambda note: None,
) -> Induction:
    """Return a head-driven grammar with latent states, from dependency trees in CoNLL-U.

    With *spacy*, the name or folder of a pipeline, the files are raw text, whose trees are kept in
    the folder *parses*. The *scheme* says how trees become head-driven; by default the one that
    fits is chosen. The grammar gets about *states* states beyond one for each type, and the
    likeliest *words* of the text and of *frequencies*: a language's code, ``"none"`` or a mapping.
    Rules that are expected fewer than *prune* times are dropped. Work is saved in the folder
    *checkpoint*, from which the same call goes on. *report* is told of each step.
    """
    if not (0 <= states <= MOST_STATES and 1 <= words <= MOST_WORDS):
        raise InputError(f"states must be 0 to {MOST_STATES:,}, and words 1 to {MOST_WORDS:,}")
    if not (seed >= 0 and (prune or 0) >= 0 and 0 <= fragments < 1):
        raise InputError("seed and prune must be 0 or more, and fragments below 1 too")
    source = treebank if isinstance(treebank, Treebank) else Treebank(treebank)
    # What is misspelt should not come to light only after the text has been parsed.
    chosen = load_scheme(scheme) if scheme else None
    listed = read_frequency_list(frequencies) if isinstance(frequencies, str) else frequencies
    if listed and not all(0 <= frequency < math.inf for frequency in listed.values()):
        raise InputError("frequencies must be finite numbers of 0 or more")
    with ExitStack() as stack:
        temporary = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        if spacy:
            report("parsing the text")
            folder = parses or Path(checkpoint or temporary, "parses")
            weights = _weigh_texts(source) if source.weights or source.hold_out else []
            parsed = annotate(source.paths, spacy, folder, jobs=jobs, scheduler=scheduler)
            source = copy(source)
            source.paths, source.hold_out = [*parsed], []
            by_folder = zip(map(str, parsed), weights, strict=bool(weights))
            source.weights = {name: weight for name, weight in by_folder if weight != 1}
        stack.enter_context(collection_paused())
        work = SavedSteps(WorkFolder(Path(checkpoint or temporary)), jobs, scheduler, report)
        pieces = cut_pieces(source)
        chosen, first = _choose_scheme(source, pieces, chosen)
        is_code = isinstance(frequencies, str) and frequencies != NO_LIST
        language = str(frequencies) if is_code else chosen.language
        if listed is None:
            listed = read_frequency_list(chosen.language or NO_LIST)
        report(f"reading the trees with the scheme {chosen.name}")
        notes = work.read(chosen, chain(first, pieces), skip_broken=source.skip_broken)

        case = choose(LetterCase, letter_case or chosen.case)
        spellings = choose_spellings((derivations for derivations, _ in work.pieces()), case)
        lemmas = choose_lemmas((derivations for derivations, _ in work.pieces()), spellings)
        corpus = Corpus(work.pieces, spellings, states // _STATES_A_RELATION)
        trainer, stage = work.train(corpus, states, seed, case)
        report("making the lexicon")
        masses, counts = trainer.finish(stage, corpus.entries, len(corpus.words))

        totals = sum_by(corpus.entries.words, corpus.entries.counts, len(corpus.words))
        vocabulary = build_vocabulary(corpus.words, totals, corpus.occurrences, listed, words)
        names = corpus.inventory.type_names
        borrowed = borrow_valencies(
            counts, [lemmas[word] for word in corpus.words], names, stage.sizes
        )
        lexicon = estimate_lexicon(
            corpus.words,
            corpus.occurrences,
            counts,
            borrowed,
            np.repeat(np.arange(len(names)), stage.sizes),
            vocabulary,
            np.random.default_rng(seed),
        )
        prune = totals.sum() / _TOKENS_A_RULE if prune is None else prune
        draft = draft_grammar(
            corpus.inventory, stage.sizes, masses, vocabulary.words, lexicon, prune
        )
        tokenisation = Tokenisation.LEARNED if work.texts else Tokenisation.AUTO
        settings = Settings(
            tokenisation,
            case,
            ANNOTATION_MARK,
            INTERMEDIATE_MARK,
            function_mark=FUNCTION_MARK,
            language=language,
        )
        grammar = Grammar(ROOT, *draft.finish(fragments), settings, UnknownWords())
        grammar, on_cuts = settle_tokenisation(grammar, work.texts, at_least=2)
    return Induction(grammar, (), (*notes, describe(grammar, work.token_count), *on_cuts))


def _weigh_texts(source: Treebank) -> list[float]:
    """Return the weight of each raw text. Patterns name the texts, and not their parses."""
    selection = Selection(source.weights, source.hold_out)
    names = [document.name for document in read_documents(source.paths) if document.text.strip()]
    weights = [selection.training_weight(name) for name in names]
    if names:
        selection.check_all_matched(names[-1])
    if names and not any(weights):
        raise InputError("all the texts are held out, or have the weight 0")
    return weights


def _choose_scheme(
    source: Treebank, pieces: Iterator[Piece], stated: Scheme | None
) -> tuple[Scheme, list[Piece]]:
    """Return the scheme that fits the opening tokens, and the *pieces* that were read for it."""
    first: list[Piece] = []
    token_count = 0
    for piece in pieces:
        first.append(piece)
        tokens, account = read_tokens(piece)
        if not source.skip_broken:
            refuse_broken(account.broken)
        token_count += tokens.above_roots
        if token_count >= TELLING_TOKENS:
            break
    if not token_count:
        raise InputError(
            f"found no trees to learn from in {', '.join(map(str, source.paths))}",
            hint=f"a tree must be whole, and have at most {MOST_TOKENS} tokens." if first else None,
        )
    if len(first) > 1:
        tokens, _ = read_tokens(Piece([each for piece in first for each in piece.documents], 1))
    return choose_scheme(tokens, stated), first
