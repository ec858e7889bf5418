"""The joint probability of words and states, as P(word) times P(state | word).

A word has the states that it was seen in, and those of a few *groups*: clusters of words that
behave alike, and the words with its ending. A rare word thus takes two or three entries in the
grammar, and not one for each of its hundred states.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array, hstack, vstack
from scipy.special import softmax

from pgdsl.compute.arrays import Flags, Floats, Integers, rows_from_starts
from pgdsl.treebanks.broad.matrices import indicator, normalise, scale_rows
from pgdsl.treebanks.broad.vocabulary import NOT_SEEN, Vocabulary
from pgdsl.treebanks.induction.rare_words import Unknown, choose_classes

MOST_CLUSTERS = 768
_WORDS_A_CLUSTER = 40
#: Clusters are learnt from words seen this often, and no word counts for more than `_CAP`.
_LEAST_CLUSTERED, _CAP = 12, 30
_CLUSTERING_ROUNDS = 6
_CLUSTERS_A_WORD = 2
_LEAST_MEMBERSHIP = 0.15
#: Words seen at most this often show what an ending means.
_RARE = 5
_MOST_ENDINGS, _LONGEST_ENDING = 900, 5
#: A word's groups weigh as much as this many of its own tokens, and its head as this many.
_GROUP_TOKENS, _HEAD_TOKENS = 8, 2
#: The ending's part in the groups of a word that was never seen; it falls with each token.
_ENDING_SHARE, _LEAST_ENDING_PART = 0.4, 0.1
#: A word keeps a state that it had this often, and in this share of its tokens.
_LEAST_OWN_COUNT, _LEAST_OWN_SHARE = 0.5, 0.0003
_LEAST_GROUP_SHARE, _LEAST_ENDING_SHARE = 0.0003, 0.001
#: A type stays if its states together reach this share of those limits.
_OF_A_TYPE = 0.5
#: In an open class, at least this share of the tokens are of rare words.
_OPEN_CLASS = 0.01
_WELL_KNOWN = 1_000
_ROWS_AT_ONCE = 20_000


class Lexicon(NamedTuple):
    """Joint probabilities, with a column for each state or, in *members*, for each group."""

    words: csr_array
    members: csr_array
    groups: csr_array
    class_names: Sequence[str]
    classes: csr_array


def estimate_lexicon(
    corpus_words: Sequence[str],
    occurrences: Integers,
    counts: csr_array,
    borrowed: csr_array,
    state_types: Integers,
    vocabulary: Vocabulary,
    random: np.random.Generator,
) -> Lexicon:
    """Return the lexicon, from how often each of the corpus's words had each state.

    The *counts* are weighted, and the words' *occurrences* are not.
    """
    totals = counts.sum(axis=1)
    is_rare = (occurrences <= _RARE) | vocabulary.are_novel
    rare_words = [corpus_words[number] for number in np.flatnonzero(is_rare).tolist()]
    classes = choose_classes(rare_words, Unknown.SPELLING, _MOST_ENDINGS, _LONGEST_ENDING)
    class_numbers = {name: number for number, name in enumerate(classes.names)}
    corpus_endings, endings = (
        np.array([class_numbers[classes.classify(word)] for word in words])
        for words in (corpus_words, vocabulary.words)
    )
    by_ending = indicator(corpus_endings, len(class_numbers)).T
    # Every word adds a little, so that no ending is left without states.
    type_weights = np.where(is_rare, 1, 1e-4)
    ending_states = (by_ending @ scale_rows(normalise(counts), type_weights)).toarray()
    ending_states = ending_states + 0.01 * _normalise_dense(ending_states.sum(axis=0))
    ending_states = _prune_shares(ending_states, _LEAST_ENDING_SHARE, state_types)

    evidence = scale_rows(counts, np.minimum(1, _CAP / np.maximum(totals, 1)))
    is_clustered = totals >= min(_LEAST_CLUSTERED, totals.max())
    cluster_states, clusters = _cluster(evidence[is_clustered], random)
    sizes = by_ending.tocsr()[:, is_clustered] @ indicator(clusters, len(cluster_states))
    priors = sizes.toarray() + 3 * _normalise_dense(sizes.sum(axis=0))

    seen = np.append(totals + borrowed.sum(axis=1), 0)[vocabulary.in_corpus]
    own = _rows(counts + borrowed, vocabulary.in_corpus)
    from_heads = scale_rows(
        _rows(normalise(counts), vocabulary.compound_heads), _HEAD_TOKENS / (1 + seen)
    )
    evidence = scale_rows(own, np.minimum(1, _CAP / np.maximum(seen, 1))) + from_heads
    memberships = _join_clusters(evidence, np.log(priors), endings, cluster_states)

    openness = np.append(_openness(counts, is_rare, state_types), 1)[vocabulary.in_corpus]
    own = _prune(own, np.maximum(_LEAST_OWN_COUNT, _LEAST_OWN_SHARE * seen), state_types)
    own = scale_rows(own, 1 / (seen + _GROUP_TOKENS * openness))
    has_evidence = (seen > 0) | (vocabulary.compound_heads != NOT_SEEN)
    ending_shares = np.where(
        has_evidence, np.maximum(_ENDING_SHARE / (1 + seen), _LEAST_ENDING_PART), 1
    )
    # The commonest words need no guesses, and each guess makes the parser's work denser.
    ending_shares *= seen < _WELL_KNOWN
    members = hstack(
        [
            scale_rows(memberships, 1 - ending_shares),
            scale_rows(indicator(endings, len(class_numbers)), ending_shares),
        ],
        format="csr",
    )
    members = scale_rows(members, vocabulary.probabilities * (1 - own.sum(axis=1)))
    group_states = vstack(
        [_prune_shares(cluster_states, _LEAST_GROUP_SHARE, state_types), ending_states],
        format="csr",
    )
    novel = _normalise_dense(by_ending @ vocabulary.are_novel.astype(float) + 0.5)
    return Lexicon(
        words=scale_rows(own, vocabulary.probabilities),
        members=members,
        groups=scale_rows(group_states, members.sum(axis=0)),
        class_names=classes.names,
        classes=scale_rows(ending_states, novel * (1 - vocabulary.probabilities.sum())),
    )


def _cluster(evidence: csr_array, random: np.random.Generator) -> tuple[Floats, Integers]:
    """Return each cluster's distribution over states and each word's cluster, by hard EM."""
    count = min(MOST_CLUSTERS, -(-evidence.shape[0] // _WORDS_A_CLUSTER))
    weights = _normalise_dense(evidence.sum(axis=1) ** 2)
    centres = evidence[random.choice(evidence.shape[0], count, replace=False, p=weights)].toarray()
    for _ in range(_CLUSTERING_ROUNDS):
        best = (evidence.astype(np.float32) @ _log_states(centres)).argmax(axis=1)
        used, clusters = np.unique(best, return_inverse=True)
        centres = (indicator(clusters, len(used)).T @ evidence).toarray()
    return _normalise_dense(centres), clusters


def _join_clusters(
    evidence: csr_array, log_priors: Floats, endings: Integers, cluster_states: Floats
) -> csr_array:
    """Return each word's shares in its likeliest clusters."""
    log_states, log_priors, parts = _log_states(cluster_states), log_priors.astype(np.float32), []
    for start in range(0, len(endings), _ROWS_AT_ONCE):
        rows = slice(start, start + _ROWS_AT_ONCE)
        scores = evidence[rows].astype(np.float32) @ log_states + log_priors[endings[rows]]
        count = min(_CLUSTERS_A_WORD, scores.shape[1])
        best = np.argpartition(-scores, count - 1)[:, :count]
        shares = softmax(np.take_along_axis(scores, best, 1).astype(np.float64), axis=1)
        shares = _normalise_dense(shares * (shares >= _LEAST_MEMBERSHIP))
        starts = np.arange(0, best.size + 1, count)
        parts.append(csr_array((shares.ravel(), best.ravel(), starts), scores.shape))
    return vstack(parts, format="csr")


def _log_states(centres: Floats) -> Floats:
    """Return a column for each cluster. A state that it lacks is unlikely, and not impossible."""
    smoothed = _normalise_dense(centres) + 0.02 * _normalise_dense(centres.sum(axis=0)) + 1e-9
    return np.ascontiguousarray(np.log(smoothed).T, np.float32)


def _openness(counts: csr_array, is_rare: Flags, state_types: Integers) -> Floats:
    """Return near 0 for a common word whose types have hardly any rare words, and else 1.

    *Themselves* must not borrow from the words that are like it.
    """
    type_counts = counts @ indicator(state_types, state_types.max() + 1)
    totals = type_counts.sum(axis=1)
    rare_shares = (is_rare @ type_counts + 0.01) / (type_counts.sum(axis=0) + 0.01)
    openness = np.minimum(normalise(type_counts) @ rare_shares / _OPEN_CLASS, 1) ** 2
    return np.where(totals > _CAP, np.maximum(openness, 0.01), 1)


def _prune(masses: csr_array, least: Floats | float, state_types: Integers) -> csr_array:
    """Drop each row's light states, but keep the mass of a type that is heavy enough as a whole.

    A word that lacks a type altogether would make a good sentence nearly impossible.
    """
    rows, values = rows_from_starts(masses.indptr), masses.data
    _, cells = np.unique(rows * len(state_types) + state_types[masses.indices], return_inverse=True)
    totals, heaviest = np.bincount(cells, values), np.zeros(cells.max(initial=0) + 1)
    np.maximum.at(heaviest, cells, values)
    least = np.broadcast_to(least, masses.shape[:1])[rows]
    is_kept = (values >= np.minimum(least, heaviest[cells])) & (totals[cells] >= least * _OF_A_TYPE)
    kept = values * is_kept
    kept[is_kept] *= totals[cells[is_kept]] / np.bincount(cells, kept)[cells[is_kept]]
    return csr_array((kept[is_kept], (rows[is_kept], masses.indices[is_kept])), masses.shape)


def _prune_shares(masses: Floats, least: float, state_types: Integers) -> csr_array:
    shares = _normalise_dense(masses)
    return normalise(_prune(csr_array(shares), np.minimum(least, shares.max(axis=1)), state_types))


def _rows(matrix: csr_array, numbers: Integers) -> csr_array:
    """Return some rows, with an empty one for `NOT_SEEN`."""
    return vstack([matrix, csr_array((1, matrix.shape[1]))], format="csr")[numbers]


def _normalise_dense(masses: Floats) -> Floats:
    return np.asarray(masses / masses.sum(axis=-1, keepdims=True))
