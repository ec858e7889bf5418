"""Finds irregular forms to which the parser has given no lemma that exists: *Wölfe*, *fing*."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from unicodedata import combining, normalize

from pgdsl.fitting.corpus.attestations import Attestations

#: A spelling has a lemma if the parser gives it that in this share of its occurrences.
_LEAST_SHARE_CLAIMED = 0.3
#: That lemma must itself occur, in this share of its uses with the tags of one.
_LEAST_SHARE_AS_VERB, _LEAST_SHARE_AS_NOUN = 0.2, 0.6
_LONGEST_ENDING = 2
_LEAST_ENDING_SHARE = 0.01
_VOWELS, _REPEATS = re.compile(r"(ij|[aeiou])+"), re.compile(r"(.)\1")


class Orphans:
    """The spellings of a class that belong to no lemma which exists."""

    def __init__(
        self, seen: Attestations, share_as_lemma: Callable[[str], float], *, is_verb: bool
    ) -> None:
        claimed: Counter[str] = Counter()
        endings: Counter[str] = Counter()
        least = _LEAST_SHARE_AS_VERB if is_verb else _LEAST_SHARE_AS_NOUN
        for lemma, texts in seen.texts.items():
            exists = lemma in seen.tags and share_as_lemma(lemma) >= least
            for text, count in texts.items():
                is_extension = text != lemma and text.startswith(lemma)
                claimed[text] += count * (exists or (is_verb and is_extension))
                endings[text[len(lemma) :]] += is_extension
        usual = {"", *(e for e, n in endings.items() if n >= _LEAST_ENDING_SHARE * endings.total())}
        self._seen, self._claimed = seen, claimed
        self._by_stem: dict[str, list[str]] = defaultdict(list)
        self._by_consonants: dict[str, list[str]] = defaultdict(list)
        for text in sorted(seen.tags, key=len):
            if text in self:
                plain = without_accents(text)
                self._by_consonants[_consonants(plain)].append(text)
                for cut in range(_LONGEST_ENDING + 1):
                    if plain[len(plain) - cut :] in usual:
                        self._by_stem[plain[: len(plain) - cut]].append(text)

    def __contains__(self, text: str) -> bool:
        return self._claimed[text] < _LEAST_SHARE_CLAIMED * self._seen.count(text)

    def with_ending(self, lemma: str, regular: str) -> Iterator[str]:
        """Yield those that add an ending to *lemma*, and perhaps an umlaut."""
        yield from self._by_stem.get(without_accents(lemma), ())

    def with_other_vowels(self, lemma: str, regular: str) -> Iterator[str]:
        """Yield those with the consonants of *lemma*, and maybe an affix of the *regular* form."""
        own, usual = _consonants(without_accents(lemma)), _consonants(without_accents(regular))
        stem = own.rpartition("_")[0]
        for pattern in dict.fromkeys((own, stem, stem + usual[-1:], usual[:2] + own)):
            texts = self._by_consonants.get(_REPEATS.sub(r"\1", pattern), ())
            yield from (text for text in texts if without_accents(text[0]) == regular[0])


def _consonants(text: str) -> str:
    """Return f_ng_n for *fangen*, and b_s for *biss*."""
    return _REPEATS.sub(r"\1", _VOWELS.sub("_", text.casefold()))


def without_accents(text: str) -> str:
    return (
        text if text.isascii() else "".join(c for c in normalize("NFD", text) if not combining(c))
    )
