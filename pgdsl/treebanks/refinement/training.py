"""From a treebank to a refined grammar, or to a mixture of several."""

import string
from collections import Counter
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

import numpy as np

from pgdsl.compute.collection import collection_paused
from pgdsl.errors import InputError
from pgdsl.grammar.grammar import Grammar
from pgdsl.grammar.settings import Settings
from pgdsl.io.files import StrPath
from pgdsl.prose import counted
from pgdsl.treebanks.induction.draft import Draft
from pgdsl.treebanks.induction.plain import Induction, describe
from pgdsl.treebanks.induction.rare_words import Unknown, choose_classes
from pgdsl.treebanks.induction.tokenisation import settle_tokenisation
from pgdsl.treebanks.refinement.checkpoint import Checkpoint, Part
from pgdsl.treebanks.refinement.corpus import Corpus, number_trees
from pgdsl.treebanks.refinement.expectation import Posteriors
from pgdsl.treebanks.refinement.export import add_part
from pgdsl.treebanks.refinement.lexicon import estimate_lexicon
from pgdsl.treebanks.refinement.rounds import FINAL_PASSES, PASSES_A_ROUND, Trainer
from pgdsl.treebanks.transforms.conventions import ROOT, choose
from pgdsl.treebanks.transforms.markovisation import ANNOTATION_MARK, INTERMEDIATE_MARK
from pgdsl.treebanks.treebank import Treebank

MOST_ROUNDS = 7
MOST_PARTS = 16
#: One passage in this many judges the rounds.
_PASSAGES_PER_SET_ASIDE = 20
#: The share of a rare word below which a category is dropped, as a multiple of *prune*.
_LEXICAL_PRUNING = 0.04
#: Beyond this, whole subcategories would be left without words.
_MOST_LEXICAL_PRUNING = 0.02


class Round(NamedTuple):
    """What a round made of one *part* of a mixture; both count from 1."""

    part: int
    number: int
    held_out_bits: float
    is_kept: bool


def count_passes(rounds: int, mixture: int) -> int:
    """Return how many passes over the trees `refine` reports in all."""
    return mixture * (rounds * PASSES_A_ROUND + FINAL_PASSES)


def refine(
    treebank: Treebank | StrPath | Iterable[StrPath],
    rounds: int = 5,
    *,
    mixture: int = 1,
    seed: int = 0,
    prune: float = 0.2,
    unknown: str = Unknown.SPELLING,
    rare: int = 1,
    fragments: float = 0.0,
    checkpoint: StrPath | None = None,
    jobs: int | None = None,
    on_round: Callable[[Round], None] = lambda done: None,
    advance: Callable[[int], None] = lambda passes: None,
) -> Induction:
    """Return a grammar whose labels are split into subcategories in at most *rounds* rounds.

    *mixture* grammars are trained from different random starts, and weigh equally. Rules that are
    expected fewer than *prune* times in the trees are dropped. The file *checkpoint* is written
    after each round, and read if it is there. The other options are those of `induce`.
    """
    policy = choose(Unknown, unknown)
    if not (0 <= rounds <= MOST_ROUNDS and 1 <= mixture <= MOST_PARTS):
        raise InputError(f"rounds must be 0 to {MOST_ROUNDS}, and mixture 1 to {MOST_PARTS}")
    if not (min(seed, rare) >= 0 and prune >= 0 and 0 <= fragments < 1):
        raise InputError("seed, prune and rare must be 0 or more, and fragments below 1 too")
    source = treebank if isinstance(treebank, Treebank) else Treebank(treebank)
    if source.conventions.empty_elements:
        raise InputError("refinement cannot keep empty elements", hint="leave that option out.")
    with collection_paused():
        corpus, token_count = _read(source, policy, rare)
    store = Checkpoint(Path(checkpoint), corpus, (rounds, seed)) if checkpoint else None
    # These trees are set aside until the last passes, to say when to stop.
    judged = Trainer(corpus, corpus.tree_passages % _PASSAGES_PER_SET_ASIDE == 1, jobs, advance)
    parts = ((store and store.load()) or [])[:mixture]
    advance(PASSES_A_ROUND * sum(len(part.bits) - 1 for part in parts))
    for number in range(mixture):
        if number == len(parts):
            unsplit = judged.unsplit()
            parts.append(Part(unsplit, (judged.held_out_bits(unsplit),)))
        while (done := len(parts[number].bits) - 1) < rounds and not parts[number].has_peaked:
            random = np.random.default_rng([seed, number, done])
            parts[number] = part = _next_round(judged, parts[number], random)
            if store:
                store.save(parts)
            on_round(Round(number + 1, done + 1, part.bits[-1], not part.has_peaked))
        advance(PASSES_A_ROUND * (rounds - done))

    whole = Trainer(corpus, np.zeros(len(corpus.tree_weights), bool), jobs, advance)
    draft = Draft()
    least_share = min(prune * _LEXICAL_PRUNING, _MOST_LEXICAL_PRUNING)
    rarest = rare + 1 if policy is Unknown.CLASS_ONLY else 1
    for letter, part in zip(string.ascii_lowercase if mixture > 1 else [""], parts, strict=False):
        blocks = whole.finish(part.blocks)
        posteriors = Posteriors(blocks, jobs)
        lexicon = estimate_lexicon(blocks, posteriors, whole.node_weights, rarest, least_share)
        if policy is Unknown.NONE:
            lexicon = lexicon._replace(classes=lexicon.classes[:0])
        add_part(draft, letter, blocks, lexicon, prune)
    conventions = source.conventions
    settings = Settings(
        conventions.tokenisation, conventions.letter_case, ANNOTATION_MARK, INTERMEDIATE_MARK
    )
    grammar = Grammar(ROOT, *draft.finish(fragments), settings, policy.declaration)
    notes = (*source.notes(), describe(grammar, token_count), *map(_describe_rounds, parts))
    grammar, on_tokens = settle_tokenisation(grammar, *source.tally.texts)
    return Induction(grammar, tuple(source.tally.held_out), (*notes, *on_tokens))


def _read(source: Treebank, unknown: Unknown, rare: int) -> tuple[Corpus, int]:
    samples = list(source.training_samples())
    if len(samples) < 2:
        raise InputError("refinement needs at least two trees", hint="thousands are better.")
    frequencies = Counter(word for sample in samples for word in sample.tree.words())
    classes = choose_classes((word for word, seen in frequencies.items() if seen <= rare), unknown)
    return number_trees(samples, classes), frequencies.total()


def _next_round(trainer: Trainer, part: Part, random: np.random.Generator) -> Part:
    blocks = trainer.refine(part.blocks, random)
    later = Part(blocks, (*part.bits, trainer.held_out_bits(blocks)))
    return Part(part.blocks, later.bits) if later.has_peaked else later


def _describe_rounds(part: Part) -> str:
    stop = "; one more made them worse" if part.has_peaked else ""
    return (
        f"In {counted(part.rounds, 'round')}, trees set aside went from {part.bits[0]:.2f} "
        f"to {part.bits[part.rounds]:.2f} bits a token{stop}."
    )
