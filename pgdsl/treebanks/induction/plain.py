"""A probabilistic grammar from the relative frequencies of a treebank's rules."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping

import attrs

from pgdsl.compute.collection import collection_paused
from pgdsl.errors import InputError
from pgdsl.grammar.grammar import Grammar
from pgdsl.grammar.rules import Category, Rule, Symbol, WordClass, WordList
from pgdsl.grammar.settings import Settings
from pgdsl.grammar.trees import Tree
from pgdsl.io.files import StrPath
from pgdsl.language.format.printer import write_grammar
from pgdsl.prose import counted
from pgdsl.treebanks.induction.counting import RuleCounts, count_rules
from pgdsl.treebanks.induction.fragments import Bodies, add_fragments
from pgdsl.treebanks.induction.rare_words import Unknown, count_classes
from pgdsl.treebanks.induction.tokenisation import settle_tokenisation
from pgdsl.treebanks.transforms.conventions import ROOT, choose
from pgdsl.treebanks.transforms.markovisation import (
    ANNOTATION_MARK,
    INTERMEDIATE_MARK,
    annotate_parents,
    binarise,
)
from pgdsl.treebanks.treebank import Treebank


@attrs.frozen
class Induction:
    """A grammar, the trees that were kept from it, and an account of both."""

    grammar: Grammar = attrs.field(repr=False)
    held_out: tuple[Tree, ...] = attrs.field(repr=False)
    notes: tuple[str, ...]

    def save(self, path: StrPath, *, header: str = "") -> None:
        """Write the grammar as ``.pg`` text, under the comment *header*."""
        write_grammar(self.grammar, path, header=header)


def induce(
    treebank: Treebank | StrPath | Iterable[StrPath],
    *,
    parents: int = 0,
    siblings: int | None = None,
    unknown: str = Unknown.SPELLING,
    rare: int = 1,
    fragments: float = 0.0,
    advance: Callable[[int], None] = lambda trees: None,
) -> Induction:
    """Return the grammar of a `Treebank`, or of the files, folders and archives at some paths.

    A phrase's label takes on those of *parents* ancestors. With *siblings*, a child depends on only
    that many to its left. Words seen at most *rare* times teach the *unknown* words' classes.
    *fragments* is the probability that a sentence is any row of phrases and words, which keeps all
    surprisals finite. *advance* is told of each tree read.
    """
    policy = choose(Unknown, unknown)
    if min(parents, siblings or 0, rare) < 0 or not 0 <= fragments < 1:
        raise InputError("parents, siblings and rare must be 0 or more, and fragments below 1 too")
    source = treebank if isinstance(treebank, Treebank) else Treebank(treebank)

    def training_trees() -> Iterator[tuple[Tree, float]]:
        for tree, _, weight, _ in source.training_samples():
            advance(1)
            tree = annotate_parents(tree, parents) if parents else tree
            yield tree if siblings is None else binarise(tree, siblings), weight

    with collection_paused():
        counts = count_rules(training_trees())
        policy = policy if counts.words else Unknown.NONE
        rules, word_lists = _estimate(counts, policy, rare, fragments)
    settings = Settings(
        tokenisation=source.conventions.tokenisation,
        letter_case=source.conventions.letter_case,
        annotation_mark=ANNOTATION_MARK if parents else None,
        intermediate_mark=INTERMEDIATE_MARK if siblings is not None or fragments else None,
    )
    grammar = Grammar(ROOT, rules, word_lists, settings, unknown_words=policy.declaration)
    grammar, on_tokens = settle_tokenisation(grammar, *source.tally.texts)
    notes = [*source.notes(), describe(grammar, counts.frequencies.total()), *on_tokens]
    if counts.scale > 1:
        notes.append(f"Counts are weighted, and multiplied by {counts.scale} to keep them whole.")
    return Induction(grammar, tuple(source.tally.held_out), tuple(notes))


def _estimate(
    counts: RuleCounts, unknown: Unknown, rare: int, fragments: float
) -> tuple[tuple[Rule, ...], tuple[WordList, ...]]:
    bodies: Bodies = defaultdict(dict)
    for (head, *body), weight in counts.phrases.items():
        bodies[str(head)][tuple(body)] = weight
    if fragments:
        add_fragments(bodies, _count_constituents(counts), fragments)
    phrases = sorted(bodies, key=lambda head: (head != ROOT, head.lstrip(INTERMEDIATE_MARK), head))

    rare_words = {word for word, frequency in counts.frequencies.items() if frequency <= rare}
    if unknown is not Unknown.NONE:
        for (tag, name), weight in count_classes(counts, rare_words, unknown).items():
            bodies[tag][(WordClass(name),)] = weight
    words: dict[Category, dict[str, int]] = defaultdict(dict)
    for (tag, word), weight in counts.words.items():
        if unknown is not Unknown.CLASS_ONLY or word not in rare_words:
            words[tag][word] = weight

    rules = [
        Rule(head, body, weight)
        for head in [*phrases, *sorted(bodies.keys() - set(phrases))]
        for body, weight in sorted(bodies[head].items(), key=lambda item: (-item[1], str(item[0])))
    ]
    return tuple(rules), tuple(_word_list(tag, words[tag]) for tag in sorted(words))


def _word_list(tag: Category, weights: Mapping[str, int]) -> WordList:
    words = sorted(sorted(weights), key=weights.__getitem__, reverse=True)
    return WordList(tag, tuple(words), tuple(weights[word] for word in words))


def _count_constituents(counts: RuleCounts) -> Counter[Symbol]:
    constituents: Counter[Symbol] = Counter()
    for (_, *body), weight in counts.phrases.items():
        for symbol in body:
            if not (isinstance(symbol, str) and symbol.startswith(INTERMEDIATE_MARK)):
                constituents[symbol] += weight
    return constituents


def describe(grammar: Grammar, token_count: int) -> str:
    """Return a sentence on the size of an induced *grammar*."""
    class_rules = [r for r in grammar.rules if r.body and isinstance(r.body[0], WordClass)]
    heads = {rule.head for rule in grammar.rules} | {words.head for words in grammar.word_lists}
    lexicon = {word for words in grammar.word_lists for word in words.words}
    return (
        f"From {counted(token_count, 'token')}: categories {len(heads):,}, "
        f"phrase rules {len(grammar.rules) - len(class_rules):,}, words {len(lexicon):,}, "
        f"classes of unknown words {len({rule.body for rule in class_rules}):,}."
    )
