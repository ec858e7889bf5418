"""Finds the principal parts with which a paradigm gives a word's attested forms."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from difflib import SequenceMatcher
from functools import cache
from os.path import commonprefix
from typing import NamedTuple

from pgdsl.fitting.corpus.attestations import Attestations
from pgdsl.fitting.corpus.orphans import without_accents
from pgdsl.frames.features import FeatureSpace
from pgdsl.frames.lexicon.paradigms import Table

#: An attested form replaces a regular one if it is seen this many times as often.
_LEAST_RATIO = 2
#: A tagger now and then takes any form for another, so a part has this share of its spelling.
_LEAST_SHARE_OF_SPELLING = 0.12
#: The same for a spelling that the parser does not give to the word.
_LEAST_SHARE_OF_ORPHAN = 0.4
#: A spelling that the word has anyway, as a plural that is the lemma, needs this many uses for each
#: one of the regular form.
_LEAST_AS_OTHER = 10
#: Where the paradigm expects an irregular form, this many in all will do.
_LEAST_AS_NEEDED = 3
#: The least likeness to its lemma, as `SequenceMatcher` has it, of a form seen once, and of any.
_LIKENESS_ONCE, _LIKENESS = 0.8, 0.4
#: A form that the paradigm expects to be irregular may be quite unlike the lemma, if seen so often.
_LEAST_SUPPLETIVE = 5

Parts = tuple[str | None, ...]


class Inflected(NamedTuple):
    """A *lemma* with its principal *parts*, and the cells that each of its *forms* has."""

    lemma: str
    table: Table
    features: int
    parts: Parts
    forms: dict[str, list[int]]
    #: The numbers of the parts that the text does not show.
    guessed: frozenset[int] = frozenset()
    #: The features of each such part that is likely to be irregular.
    missing: tuple[int, ...] = ()


class Inflector:
    """Inflects the words of one class. All spellings are in lower case."""

    def __init__(self, seen: Attestations, space: FeatureSpace, *, is_verb: bool) -> None:
        self._seen, self._space, self._is_verb = seen, space, is_verb
        self._fits = cache(space.is_possible)
        self._kept = cache(self._keep_cells)

    def with_parts(self, table: Table, lemma: str, features: int, parts: Parts = ()) -> Inflected:
        spelt = table.forms([lemma, *parts])
        forms: dict[str, list[int]] = {}
        for number, cell in self._kept(table.cells, features):
            forms.setdefault(spelt[number].lower(), []).append(cell)
        return Inflected(lemma, table, features, parts, forms)

    def _keep_cells(self, cells: tuple[int, ...], features: int) -> list[tuple[int, int]]:
        return [(n, cell & features) for n, cell in enumerate(cells) if self._fits(cell & features)]

    def count(self, text: str, cells: Sequence[int], unless: Sequence[int] = ()) -> int:
        """Return how often *text* has tags that fit one of *cells*, and none of *unless*."""
        return sum(
            count
            for tags, count in self._seen.tags.get(text, {}).items()
            if self.fits(tags, cells) and not self.fits(tags, unless)
        )

    def fits(self, tags: int, cells: Sequence[int]) -> bool:
        fits = self._fits
        return any([fits(tags & cell) for cell in cells])  # noqa: C419

    def explained(self, word: Inflected) -> Counter[str]:
        """Return how often each of the forms of *word* occurs with tags that fit it."""
        attested = word.forms.keys() & self._seen.tags.keys()
        return +Counter({text: self.count(text, word.forms[text]) for text in sorted(attested)})

    def cells_of_part(self, word: Inflected, number: int) -> list[int]:
        """Return the cells whose form is a principal part. The lemma's number is -1."""
        showing = _cells_showing_parts(word.table)[number + 1]
        return [cell for n, cell in self._kept(word.table.cells, word.features) if n in showing]

    def fit(
        self,
        regular: Inflected,
        texts: Iterable[str],
        orphans: Callable[[str, str], Iterable[str]],
        model: Callable[[], Inflected | None],
    ) -> Inflected:
        """Return the word with those of *texts* as parts that its *regular* forms lack.

        Where the paradigm expects an irregular part, it may also be one of the *orphans* of the
        lemma and the regular form. Failing that it is like that of a *model*, which ends the word.
        """
        word, table, lemma = regular, regular.table, regular.lemma
        needed = needed_parts(table, lemma, word.features, self._space)
        own = dict.fromkeys(texts, _LEAST_SHARE_OF_SPELLING)
        parts: list[str | None] = []
        guessed, missing = set(), []
        for number in range(len(table.parameters) - 1):
            cells = self.cells_of_part(word, number)
            usual = next(
                (text for text, its in word.forms.items() if cells and cells[0] in its), ""
            )
            # Where a later part must be stated, as a strong verb's participle, so must this one.
            demand = next((needed[later] for later in sorted(needed) if later >= number), 0)
            support = self.count(usual, cells)
            alike = model() if usual and (demand or not support) else None
            is_modelled = alike is not None and number not in alike.guessed
            analogy = (
                self._by_analogy(alike, lemma.lower(), number, usual)
                if alike and is_modelled
                else None
            )
            others = orphans(lemma.lower(), usual) if demand and usual and not is_modelled else ()
            if usual and not (demand or support or self._is_verb):
                others = [t for t in orphans(lemma.lower(), usual) if without_accents(t) == usual]
            rivals = dict.fromkeys(others, _LEAST_SHARE_OF_ORPHAN) | own
            if self._is_verb:
                # A tagger takes one form of a verb for another far more often than the two are one.
                doubtful = word.forms if analogy or not demand else ()
                prefix = (
                    usual[:2]
                    if demand and usual[:2] != lemma[:2] and usual[2:4] == lemma[:2]
                    else ""
                )
                rivals = {
                    t: n for t, n in rivals.items() if t not in doubtful and t.startswith(prefix)
                }
            rivals |= {analogy: 0} if analogy else {}
            if self._is_verb and demand and is_modelled:
                # The text may only show a form to be regular after all, as in *veranlasst*.
                rivals = {analogy: 0} if analogy else {}
            least = max(support * (1 if demand else _LEAST_RATIO), is_modelled)
            part = self._irregular(word, rivals, cells, least, is_needed=bool(demand))
            if part and not demand and self._costs_forms(word, (*parts, part), usual):
                part = None
            if usual and not part and not support:
                part = analogy
                if not is_modelled:
                    guessed.add(number)
                    missing += [demand] if demand else []
            parts.append(part and (part.capitalize() if lemma[0].isupper() else part))
            if part:
                word = self.with_parts(table, lemma, word.features, tuple(parts))
        while parts and parts[-1] is None and len(parts) - 1 not in needed:
            parts.pop()
        return word._replace(parts=tuple(parts), guessed=frozenset(guessed), missing=tuple(missing))

    def _costs_forms(self, word: Inflected, parts: Parts, replaced: str) -> bool:
        """Say whether a part would spoil other attested forms, as Dutch *hou* would *houdt*."""
        changed = self.with_parts(word.table, word.lemma, word.features, parts)
        lost = self.explained(word) - self.explained(changed)
        del lost[replaced]
        return lost.total() * _LEAST_AS_OTHER > self._seen.count(str(parts[-1]).lower())

    def _irregular(
        self,
        word: Inflected,
        texts: Mapping[str, float],
        cells: Sequence[int],
        to_beat: int,
        is_needed: bool,
    ) -> str | None:
        """Return the commonest of *texts* in *cells*, each of which needs a share of its uses."""
        lemma = word.lemma.lower()
        rivals = Counter[str]()
        for text, share in texts.items() if cells else ():
            count = self.count(text, cells, unless=word.forms.get(text, ()))
            least = (
                _LEAST_AS_OTHER * max(1, to_beat // 2)
                if text in word.forms and not is_needed
                else 0
            )
            least = max(least, _LEAST_AS_NEEDED * (text in word.forms))
            if count > to_beat and count >= max(least, share * self._seen.count(text)):
                rivals[text] = count * text.isalpha()
        # A spelling that the word has anyway, such as *lay* for *laid*, is more often mistagged.
        for text in rivals.keys() & word.forms.keys() if len(+rivals) > 1 else ():
            rivals[text] //= _LEAST_SUPPLETIVE
        for text, count in (+rivals).most_common(3):
            likeness = SequenceMatcher(None, without_accents(lemma), without_accents(text)).ratio()
            if is_needed:
                if likeness >= _LIKENESS or count >= _LEAST_SUPPLETIVE:
                    return text
            elif likeness >= (_LIKENESS if count > 1 else _LIKENESS_ONCE):
                return text
        return None

    def _by_analogy(self, model: Inflected, lemma: str, number: int, usual: str) -> str | None:
        """*Verstanden* is to the regular *versteht* as *gestanden* is to *gesteht*."""
        if not (part := model.parts[number] if number < len(model.parts) else None):
            return None
        regular = self.with_parts(model.table, model.lemma, model.features, model.parts[:number])
        cell = self.cells_of_part(regular, number)[:1]
        form = next((text for text, own in regular.forms.items() if cell and cell[0] in own), "")
        if form[:2] == model.lemma.lower()[:2]:
            return lemma[: len(lemma) - len(model.lemma)] + part.lower()
        shared = len(commonprefix([form[::-1], usual[::-1]]))  # noqa: RUF071
        return usual[: len(usual) - shared] + part.lower()[len(form) - shared :]


def needed_parts(table: Table, lemma: str, features: int, space: FeatureSpace) -> dict[int, int]:
    """Return the numbers of the parts that a line must state, with the features that need each."""
    return {
        demand.part: demand.features
        for demand in table.demands
        if demand.part is not None
        and space.is_possible(features & demand.features)
        and demand.pattern.search(lemma)
    }


@cache
def _cells_showing_parts(table: Table) -> Sequence[frozenset[int]]:
    """Return, for the lemma and each principal part, the cells whose form it is."""
    probes = [f"#{number}" for number in range(len(table.parameters))]
    forms = table.forms(probes)
    return [frozenset(n for n, form in enumerate(forms) if form == probe) for probe in probes]
