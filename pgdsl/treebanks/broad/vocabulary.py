"""The words of a broad grammar and their probabilities, from a corpus and a frequency list."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from pgdsl.compute.arrays import Flags, Floats, Integers, sum_by
from pgdsl.grammar.settings import LetterCase
from pgdsl.text.cuts import is_letter
from pgdsl.text.tokens import is_mark, split_clitics
from pgdsl.treebanks.heads.derivations import Derivations

#: The frequency list's part in the probability of a word of letters.
_LIST_SHARE = 0.35
#: The tokens taken off each count: a word that a corpus has once is rarer than that elsewhere.
_DISCOUNT = 0.6
#: A capitalised word is one of its own once it is seen this often where no sentence begins.
_LEAST_CAPITALISED = 5
_SHORTEST_HEAD, _SHORTEST_MODIFIER = 4, 3
_CASE_ENDING = 3
_LEAST_WITH_MARKS = 2
NOT_SEEN = -1


class Vocabulary(NamedTuple):
    """A distribution over *words* and, with what they leave, all unknown words."""

    words: list[str]
    probabilities: Floats
    #: The corpus's number for each word, and for the word that it ends in; or `NOT_SEEN`.
    in_corpus: Integers
    compound_heads: Integers
    #: Which of the corpus's words would have been unknown, had they come later.
    are_novel: Flags


def choose_spellings(pieces: Iterable[Derivations], case: LetterCase) -> dict[str, str]:
    """Return the lexicon's word for each form, as the tokeniser will find it under ``%case``."""
    inner: Counter[str] = Counter()
    for derivations in pieces:
        forms = derivations.forms
        # A first word may follow an opening quote.
        is_first = np.isin(np.arange(len(forms.codes)), derivations.sentence_starts)
        is_first[1:] |= (is_first & forms.test(is_mark))[:-1]
        counts = np.bincount(forms.codes[~is_first], minlength=len(forms.texts))
        inner.update(dict(zip(forms.texts, counts.tolist(), strict=True)))
    if case is not LetterCase.AUTO:
        return {form: form.lower() if case is LetterCase.LOWER else form for form in inner}
    return {
        form: lower if count < min(_LEAST_CAPITALISED, inner[lower]) else form
        for form, count in inner.items()
        for lower in [form[:1].lower() + form[1:]]
    }


def choose_lemmas(pieces: Iterable[Derivations], spellings: Mapping[str, str]) -> dict[str, str]:
    """Return the commonest lemma of each word."""
    counts: Counter[tuple[str, str]] = Counter()
    for derivations in pieces:
        forms, lemmas = derivations.forms, derivations.lemmas
        keys, seen = np.unique(forms.codes * len(lemmas.texts) + lemmas.codes, return_counts=True)
        for key, count in zip(keys.tolist(), seen.tolist(), strict=True):
            form, lemma = divmod(key, len(lemmas.texts))
            counts[spellings[forms.texts[form]], lemmas.texts[lemma]] += count
    return {word: lemma or word for (word, lemma), _ in reversed(counts.most_common())}


def build_vocabulary(
    corpus_words: Sequence[str],
    counts: Floats,
    occurrences: Integers,
    listed: Mapping[str, float],
    most_words: int,
) -> Vocabulary:
    """Return the *most_words* likeliest of the corpus's words and the *listed* ones.

    The weighted *counts* give probabilities. The unweighted *occurrences* say which words are rare.
    """
    commonest = {
        corpus_words[number].casefold(): number
        for number in np.argsort(counts, kind="stable").tolist()
    }
    frequencies: Counter[str] = Counter()
    for word, frequency in listed.items():
        # The list's tokens are not the parser's: it may have *don't*, and numbers by their shape.
        if _is_letters(word) and len(split_clitics(word)) == 1:
            frequencies[word.casefold()] += frequency  # type: ignore[assignment]
    # Folding changes more than capitals, as in *Fuß*, so a word keeps its commonest spelling.
    spelt = {word.casefold(): word.lower() for word in sorted(listed, key=listed.__getitem__)}
    new_words = [spelt[w] for w, _ in frequencies.most_common(most_words) if w not in commonest]
    words = [*corpus_words, *_with_capitals(new_words, corpus_words, commonest)]

    # Words that differ only in their capitals share the list's frequency as they do the corpus's.
    folded = np.array([commonest[word.casefold()] for word in corpus_words])
    shares = np.append(
        counts / sum_by(folded, counts, len(counts))[folded], np.ones(len(new_words))
    )
    from_list = shares * np.array([frequencies[word.casefold()] for word in words])
    is_alphabetic = np.array([_is_letters(word) for word in words])
    counts = np.pad(counts, (0, len(new_words)))
    occurrences = np.pad(occurrences, (0, len(new_words)))
    if from_list.any():
        from_list *= _LIST_SHARE * counts[is_alphabetic].sum() / from_list.sum()
    from_corpus = counts - _DISCOUNT * (counts / np.maximum(occurrences, 1))
    masses = from_list + from_corpus * (1 - _LIST_SHARE * is_alphabetic * from_list.any())

    # A word that the lexicon has is never cut, so a parser's rare failure to cut must stay out.
    masses[list(map(_is_uncut, words, occurrences.tolist()))] = 0

    kept = np.sort(np.argsort(-masses, kind="stable")[: min(most_words, np.count_nonzero(masses))])
    least = masses[kept].min()
    are_novel = ((masses < least) | ((occurrences <= 1) & (from_list < least)))[: len(corpus_words)]
    novel_count = counts[: len(corpus_words)][are_novel].sum()
    mean_weight = counts.sum() / occurrences.sum()
    unknown_share = (novel_count + 0.5 * mean_weight) / (counts.sum() + mean_weight)
    kept_words = [words[number] for number in kept.tolist()]
    return Vocabulary(
        kept_words,
        masses[kept] / masses[kept].sum() * (1 - unknown_share),
        np.where(kept < len(corpus_words), kept, NOT_SEEN),
        np.array([_compound_head(word, commonest) for word in kept_words]),
        are_novel,
    )


def _is_letters(word: str) -> bool:
    return word.isalpha() or (bool(word) and all(map(is_letter, word)))


def _is_uncut(word: str, occurrences: int) -> bool:
    is_mixed = len(word) > 1 and not (word.isalnum() or _is_letters(word))
    return len(word.split()) != 1 or (is_mixed and occurrences < _LEAST_WITH_MARKS)


def _compound_head(word: str, numbers: Mapping[str, int]) -> int:
    """Return the longest word of the corpus that *word* ends in, after a few letters."""
    folded = word.casefold()
    for start in range(_SHORTEST_MODIFIER, len(folded) - _SHORTEST_HEAD + 1):
        if (number := numbers.get(folded[start:])) is not None:
            return number
    return NOT_SEEN


def _with_capitals(
    words: Sequence[str], corpus_words: Sequence[str], numbers: Mapping[str, int]
) -> list[str]:
    """Give a word of the list a capital if its head has one, or else most words with its ending."""
    votes: dict[str, int] = defaultdict(int)
    for word in corpus_words:
        votes[word[-_CASE_ENDING:]] += 1 if word[:1].isupper() else -1
    if max(votes.values()) <= 0:
        return list(words)

    def has_capital(word: str) -> bool:
        head = _compound_head(word, numbers)
        return (
            votes[word[-_CASE_ENDING:]] > 0 if head == NOT_SEEN else corpus_words[head][0].isupper()
        )

    return [word.capitalize() if has_capital(word) else word for word in words]
