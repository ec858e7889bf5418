"""Numbers the types, words and blocks of all pieces, and turns their derivations into edges."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from pgdsl.compute.arrays import (
    Floats,
    Integers,
    rows_from_starts,
    starts_from_lengths,
    sum_by,
    take_rows,
)
from pgdsl.treebanks.broad.blocks import Inventory
from pgdsl.treebanks.broad.expectation import TERMINAL_NODE, Edges
from pgdsl.treebanks.heads.derivations import NONE, Derivations, without_relation
from pgdsl.treebanks.heads.token_table import Column

#: While states are learnt, a word seen less often with a tag stands for all with its ending.
_LEAST_OWN_COUNT = 6
_ENDING_LETTERS = 2
#: Two numbers make one key, as its high and its low bits.
_KEY_BITS = 32

Pieces = Callable[[], Iterable[tuple[Derivations, float]]]


class Entries(NamedTuple):
    """The pairs of a word and a word type in the corpus, sorted by type."""

    words: Integers
    types: Integers
    counts: Floats


class Corpus:
    """The numbering of some *pieces*, whose forms stand for the words that *spellings* gives."""

    def __init__(self, pieces: Pieces, spellings: Mapping[str, str], most_attachments: int) -> None:
        self.words = sorted(set(spellings.values()))
        word_numbers = {word: number for number, word in enumerate(self.words)}
        self._word_numbers = {form: word_numbers[word] for form, word in spellings.items()}
        self._type_numbers: dict[str, int] = {}
        self._common_attachments = _commonest_attachments(pieces, most_attachments)
        links: Counter[int] = Counter()
        entries: Counter[int] = Counter()
        #: How often each word was seen, whatever the weights of its texts.
        self.occurrences = np.zeros(len(self.words), np.int64)
        for derivations, weight in pieces():
            entry_keys, link_keys = self._keys(derivations)
            self.occurrences += np.bincount(
                entry_keys % (1 << _KEY_BITS), minlength=len(self.words)
            )
            for seen, keys in ((entries, entry_keys), (links, link_keys[link_keys != NONE])):
                distinct, occurrences = np.unique(keys, return_counts=True)
                seen.update(
                    dict(zip(distinct.tolist(), (occurrences * weight).tolist(), strict=True))
                )
        self._entry_keys, entry_counts = _sorted_items(entries)
        self._link_keys, link_counts = _sorted_items(links)
        entry_types, entry_words = np.divmod(self._entry_keys, 1 << _KEY_BITS)
        self.entries = Entries(entry_words, entry_types, entry_counts)

        endings = Column.of(word[-_ENDING_LETTERS:] for word in self.words).codes + len(self.words)
        outcomes = np.where(entry_counts >= _LEAST_OWN_COUNT, entry_words, endings[entry_words])
        emissions, numbers = np.unique(_key(entry_types, outcomes), return_inverse=True)
        self._entry_blocks = numbers + len(link_counts)
        link_slots, link_children = np.divmod(self._link_keys, 1 << _KEY_BITS)
        names = [*self._type_numbers, ""]
        slots = np.append(link_slots, 2 * (emissions >> _KEY_BITS))
        children = np.append(link_children, np.full(len(emissions), len(names) - 1))
        counts = np.append(link_counts, sum_by(numbers, entry_counts, len(emissions)))
        slot_counts = sum_by(slots, counts, 2 * len(names)).reshape(-1, 2)
        self.inventory = Inventory(names, slot_counts.max(1), slots // 2, slots, children, counts)

    def edges(self, derivations: Derivations, weight: float) -> Edges:
        """Return the edges of a piece."""
        entry_keys, link_keys = self._keys(derivations)
        entries = np.searchsorted(self._entry_keys, entry_keys)
        links = np.searchsorted(self._link_keys, link_keys)
        starts, heads, tokens = (
            derivations.sentence_starts,
            derivations.heads,
            np.arange(len(entries)),
        )
        sentences = rows_from_starts(starts)
        word, phrase, attachment = (3 * (tokens - starts[sentences]) + node for node in (1, 2, 3))
        top, below = _children(derivations, word, attachment)

        # Each head's edges come together, from its word up to its phrase; the deepest heads first.
        depths = _depths(heads)
        steps, last = 1 + 2 * derivations.ranks, np.full(len(tokens), len(tokens) * 2 + 2)
        kinds = [
            (
                word,
                np.full(len(tokens), TERMINAL_NODE),
                self._entry_blocks[entries],
                tokens,
                0 * last,
                depths,
            ),
            (phrase, top, links[0], tokens, last, depths),
            (attachment, below, links[1], heads, steps, depths - 1),
            (attachment, phrase, links[2], heads, steps + 1, depths - 1),
        ]
        parents, children, blocks, owners, steps, depths = map(
            np.concatenate, zip(*kinds, strict=True)
        )
        order = np.lexsort((steps, owners, -depths, np.tile(sentences, len(kinds))))
        order = order[np.append(entry_keys, link_keys)[order] != NONE]
        parents, children = (nodes[order].astype(np.int16) for nodes in (parents, children))
        edge_starts = len(kinds) * starts - np.arange(len(starts))
        blocks, entries = (
            each[order].astype(np.int32) for each in (blocks, np.tile(entries, len(kinds)))
        )
        weights = np.full(len(starts) - 1, float(weight))
        return Edges(parents, children, blocks, edge_starts, weights, entries)

    def _keys(self, derivations: Derivations) -> tuple[Integers, Integers]:
        """Return each token's entry, and its links: from its phrase, and from its two slots."""
        attachments = derivations.attachment_types.map(
            lambda name: name if name in self._common_attachments else without_relation(name)
        )
        word, phrase, attachment = (
            np.array(
                [
                    self._type_numbers.setdefault(name, len(self._type_numbers))
                    for name in column.texts
                ],
                np.int64,
            )[column.codes]
            for column in (derivations.word_types, derivations.phrase_types, attachments)
        )
        forms = derivations.forms
        words = np.array([self._word_numbers[form] for form in forms.texts], np.int64)[forms.codes]
        top, below = _children(derivations, word, attachment)
        on_spine = np.where(derivations.heads == NONE, NONE, _key(2 * attachment, below))
        links = [_key(2 * phrase, top), on_spine, _key(2 * attachment + 1, phrase)]
        return _key(word, words), np.array(links)


def shuffle_sentences(pieces: Sequence[Edges], random: np.random.Generator) -> Iterator[Edges]:
    """Yield as many pieces, each with a random share of the sentences of all."""
    joined = Edges(*map(np.concatenate, zip(*pieces, strict=True)))
    starts = starts_from_lengths(
        np.concatenate([np.diff(edges.sentence_starts) for edges in pieces])
    )
    for sentences in np.array_split(random.permutation(len(joined.weights)), len(pieces)):
        sentence_starts, taken = take_rows(starts, sentences)
        nodes = joined.parents[taken], joined.children[taken], joined.blocks[taken]
        yield Edges(*nodes, sentence_starts, joined.weights[sentences], joined.entries[taken])


def _commonest_attachments(pieces: Pieces, most: int) -> set[str]:
    counts: Counter[str] = Counter()
    for derivations, weight in pieces():
        types = derivations.attachment_types
        counts.update(
            dict(zip(types.texts, (np.bincount(types.codes) * weight).tolist(), strict=True))
        )
    return {name for name, _ in counts.most_common(most)}


def _children(
    derivations: Derivations, words: Integers, attachments: Integers
) -> Iterator[Integers]:
    """Yield what lies below each phrase, and then below each attachment on its spine."""
    yield np.where(derivations.outermost == NONE, words, attachments[derivations.outermost])
    previous = derivations.previous
    yield np.where(previous == NONE, words[derivations.heads], attachments[previous])


def _depths(heads: Integers) -> Integers:
    depths, ancestors = np.zeros(len(heads), np.int64), heads
    while (is_below := ancestors != NONE).any():
        depths += is_below
        ancestors = np.where(is_below, heads[ancestors], NONE)
    return depths


def _key(high: Integers, low: Integers) -> Integers:
    return high << _KEY_BITS | low


def _sorted_items(counts: Counter[int]) -> tuple[Integers, Floats]:
    keys = sorted(counts)
    return np.array(keys, np.int64), np.array([counts[key] for key in keys], np.float64)
