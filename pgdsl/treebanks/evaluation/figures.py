"""How well a grammar predicts the words and the brackets of trees that it has not seen."""

import math
from collections.abc import Callable, Iterator, Sequence
from itertools import chain

from pgdsl.compute.workers import map_in_order
from pgdsl.errors import InputError
from pgdsl.grammar.trees import Tree
from pgdsl.io.results import ResultTable
from pgdsl.parsing.engine import Engine, surprisals
from pgdsl.parsing.scores import Cause, SentenceScores
from pgdsl.prose import counted, list_some
from pgdsl.treebanks.evaluation.best_brackets import Bracketer
from pgdsl.treebanks.evaluation.brackets import Agreement, Bracket, compare_brackets, tree_brackets
from pgdsl.treebanks.treebank import Treebank

_TREES_A_TASK = 16

_Proposal = list[Bracket] | None


def evaluate_treebank(
    engine: Engine,
    treebank: Treebank,
    brackets: bool,
    jobs: int | None,
    advance: Callable[[int], None],
) -> ResultTable:
    """Return one row of figures for the held-out trees, or for all if none are asked for."""
    trees = [sample.tree for sample in treebank if sample.held_out or not treebank.hold_out]
    if not trees:
        raise InputError("no document falls in that share", hint="take a larger one.")
    tokeniser = engine.tokeniser(tokenized=True)
    labels = {bracket.label for tree in trees for bracket in tree_brackets(tree)[0]}
    bracketer = Bracketer(engine, labels) if brackets else None

    def judge(_: None, some: Sequence[Tree]) -> tuple[list[SentenceScores], list[_Proposal]]:
        # A mark that the grammar would skip stays a token, so that brackets keep their places.
        sentences = [
            [
                word.tokens[0] if len(word.tokens) == 1 else text
                for text, word in zip(texts, tokeniser.read_sentence(texts), strict=True)
            ]
            for texts in map(Tree.words, some)
        ]
        if not bracketer:
            return engine.score(sentences), []
        terminals = list(map(engine.lexicon.look_up, sentences))
        weights, found = zip(*bracketer.propose([each.numbers for each in terminals]), strict=True)
        return list(map(engine.scores_of, terminals, surprisals(weights, terminals))), list(found)

    tasks = (trees[start : start + _TREES_A_TASK] for start in range(0, len(trees), _TREES_A_TASK))
    scores, proposals = [], []
    for some_scores, some_proposals in map_in_order(judge, None, tasks, jobs=jobs):
        scores += some_scores
        proposals += some_proposals
        advance(len(some_scores))
    figures = _word_figures(scores)
    if brackets:
        pairs = zip(trees, proposals, strict=True)
        figures |= _bracket_figures([compare_brackets(tree, found or []) for tree, found in pairs])
    columns = {name: [value] for name, value in figures.items()}
    return ResultTable(columns, notes=(*treebank.notes(), *_length_notes(scores, proposals)))


def _length_notes(
    scores: Sequence[SentenceScores], proposals: Sequence[_Proposal]
) -> Iterator[str]:
    """Name the sentences that lower a figure through the chart's limits, not the grammar."""
    unscored = [
        score for score in scores if score.failure and score.failure.cause is Cause.TOO_LONG
    ]
    # The chart for brackets keeps more, so a sentence with a surprisal can still outgrow it.
    unbracketed = [
        score
        for score, proposal in zip(scores, proposals, strict=False)
        if proposal is None and score.failure is None
    ]
    for too_long, figures in (unscored, "every figure"), (unbracketed, "recall and F1"):
        if too_long:
            lengths = list_some([len(score.surprisal) - 1 for score in too_long])
            yield (
                f"too long for the chart, and counted as unparsed in {figures}: "
                f"{counted(len(too_long), 'sentence')} (of {lengths} tokens)"
            )


def _word_figures(scores: Sequence[SentenceScores]) -> dict[str, float]:
    finite = [score.surprisal for score in scores if score.failure is None]
    tokens = sum(len(score.surprisal) - 1 for score in scores)
    finite_tokens = sum(map(len, finite)) - len(finite)
    bits = math.fsum(chain.from_iterable(finite))
    return {
        "sentences": len(scores),
        "tokens": tokens,
        "coverage": _percentage(len(finite), len(scores)),
        "unknown": _percentage(sum(len(score.unknown) for score in scores), tokens),
        "bits_per_token": bits / finite_tokens if finite else math.nan,
    }


def _bracket_figures(agreements: Sequence[Agreement]) -> dict[str, float]:
    wanted, proposed, matched = map(sum, zip(*agreements, strict=True))
    return {
        "precision": _percentage(matched, proposed),
        "recall": _percentage(matched, wanted),
        "f1": _percentage(2 * matched, wanted + proposed),
    }


def _percentage(part: int, whole: int) -> float:
    return 100 * part / whole if whole else math.nan
