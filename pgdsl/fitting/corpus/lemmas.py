"""Finds the true lemmas of one class of words, where a parser's are often wrong.

Any attested spelling may be a lemma. It is inflected, and kept if its forms explain what the text
has, and if no other word explains that too. The parser's lemmas only point to irregular forms.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from functools import cache, partial, reduce
from operator import or_

from pgdsl.fitting.corpus.attestations import Attestations
from pgdsl.fitting.corpus.genders import Genders
from pgdsl.fitting.corpus.orphans import Orphans
from pgdsl.fitting.corpus.principal_parts import Inflected, Inflector, Parts, needed_parts
from pgdsl.frames.features import FeatureSpace
from pgdsl.frames.lexicon.paradigms import Table

_WORD = re.compile(r"(?![b-df-hj-np-tv-xz]+$)[^\W\d_]{2,}")
#: A class must account for this share of the times that a word's spellings occur in any class.
_LEAST_CLASS_SHARE = 0.05
#: The share of the occurrences of a word's spellings whose tags must fit its forms.
_LEAST_EXPLAINED = 0.5
#: Another word's spelling may be an irregular form if the parser says so this much of the time.
_LEAST_SHARE_GIVEN = 0.04
#: A lemma is a slip if other words explain this share of its occurrences.
_MOST_SHARED = 0.8
#: A word of a class that is written in lower case needs this many uses to have a capital.
_LEAST_CAPITALISED = 8
#: A word lacks the form of its lemma, as *Leute* does the singular, if in this many uses that form
#: has no more than this share.
_DEFECTIVE_COUNT = 12
_DEFECTIVE_SHARE = 0.04
#: Another paradigm than the frame's must explain this share of the forms that either one gives.
_LEAST_SHARE_OF_OTHER = 0.75
#: What holds for this share of a class of so many words is a rule.
_RULE_SHARE = 0.85
_LEAST_FOR_RULE = 100
#: The letters of the shortest word that a compound ends in or begins with, and of an ending.
_SHORTEST_PART = 3
_LONGEST_ENDING = 2
#: A prefix comes before this many verbs.
_LEAST_PREFIXED = 12


class SlipError(Exception):
    """Why a lemma is taken for a slip of the parser, or cannot be inflected."""


class Vocabulary:
    """The *words* of one class, by their lemma in lower case, and their *counts*.

    *tables* has the paradigm of the class and then any others. *known* are the grammar's own words,
    and *stated* the parts of some others.
    A verb needs all its forms, where a noun can lack a plural.
    """

    def __init__(
        self,
        seen: Attestations,
        spellings: Mapping[str, int],
        tables: Sequence[Table],
        known: Mapping[str, Inflected],
        stated: Mapping[str, Parts],
        space: FeatureSpace,
        *,
        is_verb: bool,
        at_least: int,
    ) -> None:
        self._seen, self._spellings, self._tables, self._space = seen, spellings, tables, space
        self._is_verb, self._at_least, self._stated = is_verb, at_least, stated
        self.inflector = Inflector(seen, space, is_verb=is_verb)
        self.rejected: Counter[str] = Counter()
        self._has_capitals = 2 * sum(
            next(iter(each))[0].isupper() for each in seen.written.values()
        ) > len(seen.written)
        self._orphans = Orphans(seen, self._share_as_lemma, is_verb=is_verb)
        self._prefixes = Counter(
            lemma[:start]
            for lemma in (seen.texts if is_verb else ())
            for start in range(2, len(lemma) - _SHORTEST_PART)
            if lemma[start:] in seen.texts
        )
        self._last_letter = self._find_last_letter()
        lemmas = [each for each in {*seen.tags, *seen.texts, *stated} if _WORD.fullmatch(each)]
        self._genders = {
            (name, field): Genders({each: seen.values([each], name, field) for each in lemmas})
            for name, field in self.needed_features
        }
        self.words = dict(known)
        # A compound is inflected like its last part, so that comes first.
        for lemma in sorted(lemmas, key=lambda each: (len(each), each)):
            if lemma not in known:
                try:
                    if word := self._judge(lemma):
                        self.words[lemma] = word
                except SlipError as slip:
                    self.rejected[str(slip)] += seen.texts.get(lemma, _NONE).total() >= at_least
        self._explained = {key: self.inflector.explained(word) for key, word in self.words.items()}
        self._with_form: dict[str, list[str]] = defaultdict(list)
        for lemma in sorted(self.words, key=self._precedence, reverse=True):
            for text in self.words[lemma].forms.keys() & seen.tags.keys():
                self._with_form[text].append(lemma)
        for lemma in sorted(self.words.keys() - known.keys() - stated.keys(), key=self._precedence):
            self._drop_if_explained(lemma)
        self.lemma_of = cache(self._find_lemma)

    def _precedence(self, lemma: str) -> tuple[int, int, str]:
        return self._explained[lemma].total(), self._seen.texts.get(lemma, _NONE).total(), lemma

    def _find_lemma(self, text: str, parsed: str, tags: int) -> str | None:
        """Return the word that a spelling with these tags is, where the parser says *parsed*."""
        rivals = self._with_form.get(text, [])
        if len(rivals) > 1:
            fits = self.inflector.fits
            rivals = [each for each in rivals if fits(tags, self.words[each].forms[text])] or rivals
        if parsed in rivals or not rivals:
            return parsed if parsed in self.words else None
        return rivals[0]

    def _find_last_letter(self) -> str:
        """Return the letter that nearly all lemmas end in, as German verbs do in *n*, if any."""
        letters: Counter[str] = Counter()
        for lemma, texts in self._seen.texts.items():
            letters[lemma[-1:]] += texts.total()
        [(letter, count)] = letters.most_common(1)
        is_rule = len(self._seen.texts) >= _LEAST_FOR_RULE and count > _RULE_SHARE * letters.total()
        return letter if is_rule else ""

    @property
    def needed_features(self) -> list[tuple[str, int]]:
        """Return the features that every word of the paradigm must state."""
        fields = self._space.fields
        demands = (d for d in self._tables[0].demands if d.part is None and not d.pattern.pattern)
        return [(demand.name, fields[demand.name]) for demand in demands if demand.name in fields]

    def _judge(self, lemma: str) -> Inflected | None:
        """Return the word that has this lemma, or nothing if it is too rare to judge."""
        seen = self._seen
        texts = seen.texts.get(lemma, _NONE)
        if lemma in self._stated and self._is_verb:
            parts, anything = self._stated[lemma], self._space.anything
            return self.inflector.with_parts(self._tables[0], lemma, anything, parts)
        if lemma not in seen.tags and texts.total() < self._at_least:
            return None
        if not texts and lemma in seen.tags and self._share_as_lemma(lemma) < _LEAST_EXPLAINED:
            # The parser's lemma for *Beamte* may be *Beamter*.
            is_common = len(self._tables) > 1 and seen.count(lemma) >= self._at_least
            return (
                self._in_other_paradigm(self._written(lemma, texts), None)
                if is_common and not self._is_verb
                else None
            )
        if not lemma.endswith(self._last_letter):
            raise SlipError("not spelt like a word")
        written = self._written(lemma, texts)
        try:
            word = self._inflect(written, texts)
        except SlipError:
            if not (other := self._in_other_paradigm(written, None)):
                raise
            word = other
        else:
            word = self._in_other_paradigm(written, word) or word
        explained = self.inflector.explained(word)
        if explained.total() < self._at_least:
            raise SlipError("whose forms do not fit their lemma")
        self._check_class(word, explained)
        if self._is_verb and self._may_be_irregular(word):
            raise SlipError("with an irregular form that the text lacks")
        return self._without_lacking_forms(word, explained)

    def _share_as_lemma(self, text: str) -> float:
        """Return how much of the time a spelling has the tags of a lemma, such as the singular."""
        blank = Inflected(text, self._tables[0], self._space.anything, (), {})
        cells = self.inflector.cells_of_part(blank, -1)
        return self.inflector.count(text, cells) / self._seen.count(text)

    def _written(self, lemma: str, texts: Counter[str]) -> str:
        """Return *lemma* with the capital that its forms usually have."""
        spelt = Counter[str]()
        for text in {lemma, *texts}:
            spelt.update(self._seen.written.get(text, ()))
        if not spelt:
            raise SlipError("not spelt like a word")
        usual = max(sorted(spelt), key=spelt.__getitem__)
        capitals = sum(count for text, count in spelt.items() if text[0].isupper())
        is_capitalised = capitals > (0.5 if self._has_capitals else 0.9) * spelt.total()
        is_odd = self._has_capitals or capitals < _LEAST_CAPITALISED
        if is_capitalised and not self._has_capitals and self._spellings.get(lemma, 0) > capitals:
            return lemma
        if not usual[1:].islower() or (is_capitalised != self._has_capitals and is_odd):
            raise SlipError("not spelt like a word")
        return lemma.capitalize() if is_capitalised else lemma

    def _inflect(self, written: str, texts: Counter[str]) -> Inflected:
        lemma, features = written.lower(), self._space.anything
        for name, field in self._genders:
            values = self._gender(lemma, name, field) or field & -field * self._is_plural_only(
                lemma
            )
            if not values:
                raise SlipError(f"with no {name} shown")
            features &= values | ~field
        regular = self.inflector.with_parts(
            self._tables[0], written, features, self._stated.get(lemma, ())
        )
        if regular.parts:
            return regular
        model = cache(partial(self._model, regular))
        orphans, count = self._orphans, self._seen.count
        own = [t for t, n in texts.items() if n >= _LEAST_SHARE_GIVEN * count(t) or t in orphans]
        alike = orphans.with_other_vowels if self._is_verb else orphans.with_ending
        return self.inflector.fit(regular, [*own, lemma], alike, model)

    def _gender(self, lemma: str, name: str, field: int) -> int:
        genders, texts = self._genders[name, field], self._seen.texts.get(lemma, _NONE)
        # The tags of the other forms are less often right.
        tallies = (
            self._seen.values(own, name, field) for own in ([lemma], sorted({lemma, *texts}))
        )
        return next(filter(None, (genders.of(lemma, votes) for votes in tallies)), 0)

    def _is_plural_only(self, text: str) -> bool:
        """Say whether a common spelling never has a gender, as only plurals do not."""
        count = self._seen.count(text)
        votes = sum(sum(self._seen.values([text], *key).values()) for key in self._genders)
        return count >= _DEFECTIVE_COUNT and votes <= _DEFECTIVE_SHARE * count

    def _model(self, regular: Inflected) -> Inflected | None:
        """Return the word that a compound or a prefixed verb ends in."""
        lemma = regular.lemma.lower()
        needs = (d for d in regular.table.demands if d.part is not None)
        is_irregular = any(demand.pattern.search(regular.lemma) for demand in needs)
        for start in range(2, len(lemma) - _SHORTEST_PART + 1):
            model = self.words.get(lemma[start:])
            if model and model.table is regular.table and self._is_alike(model, regular):
                firsts = (lemma[: start - cut] for cut in range(_LONGEST_ENDING + 1))
                is_compound = len(model.lemma) > _SHORTEST_PART and any(
                    len(first) > _SHORTEST_PART and first in self.words for first in firsts
                )
                if self._is_verb and is_irregular and not any(model.parts):
                    continue  # Begin is not be-gin.
                is_prefixed = not self._is_verb or self._is_prefix(lemma[:start], model)
                if (is_irregular and is_prefixed) or is_compound:
                    return model
        return None

    def _is_prefix(self, prefix: str, verb: Inflected) -> bool:
        """Say whether many verbs have a *prefix*, or the text has it on an irregular form."""
        is_attested = any(prefix + part in self._seen.tags for part in verb.parts if part)
        return is_attested or self._prefixes[prefix] >= _LEAST_PREFIXED

    def _may_be_irregular(self, word: Inflected) -> bool:
        """Say whether a verb ends in an irregular one, and shows no form in which that is."""
        lemma = word.lemma.lower()
        for start in range(2, len(lemma) - _SHORTEST_PART):
            if model := self.words.get(lemma[start:]):
                irregular = {number for number, part in enumerate(model.parts) if part}
                return bool(irregular) and irregular <= word.guessed
        return False

    def _is_alike(self, model: Inflected, word: Inflected) -> bool:
        return all(model.features & f == word.features & f for _, f in self._genders)

    def _in_other_paradigm(self, written: str, usual: Inflected | None) -> Inflected | None:
        """Return the word in a paradigm that suits it better than that of its frame."""
        lemma, inflector, anything = written.lower(), self.inflector, self._space.anything
        for table in self._tables[1:] if lemma in self._seen.tags else ():
            word = inflector.with_parts(table, written, anything)
            if lemma not in word.forms or needed_parts(
                self._tables[0], written, anything, self._space
            ):
                continue
            # A form that only this paradigm gives must occur, if only as an adjective.
            novel = (
                word.forms.keys() - inflector.with_parts(self._tables[0], written, anything).forms
            )
            explained = inflector.explained(word)
            if not any(text in explained or text in self._spellings for text in novel):
                continue
            least = _LEAST_SHARE_OF_OTHER * sum(map(self._seen.count, word.forms))
            if usual:
                margin = 0 if any(usual.parts) else 1
                least = max(least, inflector.explained(usual).total() + margin)
            if explained.total() >= least:
                return word
        return None

    def _check_class(self, word: Inflected, explained: Counter[str]) -> None:
        """A word must have its share of its spellings, or a form that is mostly its own."""
        spell = str.capitalize if word.lemma[0].isupper() else str
        if explained.total() < _LEAST_EXPLAINED * sum(map(self._seen.count, explained)):
            raise SlipError("whose forms do not fit their lemma")
        anywhere = {text: self._spellings.get(spell(text), 0) for text in explained}
        own = sum(count for text, count in explained.items() if 2 * count > anywhere[text])
        if explained.total() < _LEAST_CLASS_SHARE * sum(anywhere.values()) and (
            own <= self._at_least or len(explained) < 2
        ):
            raise SlipError("nearly always of another class")

    def _without_lacking_forms(self, word: Inflected, explained: Counter[str]) -> Inflected:
        """Return *word* with features that rule out the forms which it lacks, or may lack."""
        lemma = word.lemma.lower()
        cells = self.inflector.cells_of_part(word, -1) or word.forms.get(lemma, [])
        others = [cell for cell in word.forms.get(lemma, ()) if cell not in cells]
        as_lemma = self.inflector.count(lemma, cells)
        anywhere = self._spellings.get(word.lemma, 0) - self.inflector.count(lemma, others, cells)
        is_attested = as_lemma or (anywhere and not others)
        if self._is_verb:
            # One spelling must clearly be the lemma, and not a participle that is taken for it.
            is_sound = len(explained) > 1 or as_lemma >= _MOST_SHARED * self._seen.count(lemma) > 0
            is_sound &= bool(as_lemma) or not any(word.parts)
        else:
            is_regular = (len(explained) > 1 or not self._genders) and not any(word.parts)
            model = None if is_attested else self._model(word)
            first = lemma[: len(lemma) - len(model.lemma) + 1] if model else None
            is_compound = first and all(text.startswith(first) for text in explained)
            is_sound = bool(is_attested or others or is_regular or is_compound)
        if not is_sound:
            raise SlipError("whose forms do not fit their lemma")
        features = word.features
        for lacked in word.missing:
            if self._is_verb or (features := self._excluding(features, lacked)) == word.features:
                raise SlipError("with an irregular form that the text lacks")
        if not self._is_verb and self._lacks_lemma(word, explained, as_lemma, anywhere, others):
            features = self._excluding(features, reduce(or_, cells, 0))
        if features == word.features:
            return word
        forms = self.inflector.with_parts(word.table, word.lemma, features, word.parts).forms
        return word._replace(features=features, forms=forms)

    def _lacks_lemma(
        self,
        word: Inflected,
        explained: Counter[str],
        as_lemma: int,
        anywhere: int,
        others: Sequence[int],
    ) -> bool:
        """Say whether a noun has no singular, or an adjective no bare form."""
        lemma, total = word.lemma.lower(), explained.total()
        if not others:
            is_absent = max(as_lemma, anywhere) <= _DEFECTIVE_SHARE * total
            return is_absent and total >= _DEFECTIVE_COUNT and len(explained) > 2
        has_gender = any(self._gender(lemma, *each) for each in self._genders)
        is_own_plural = word.lemma in word.parts[:1]
        return as_lemma <= _DEFECTIVE_SHARE * total and (is_own_plural or not has_gender)

    def _excluding(self, features: int, cells: int) -> int:
        """Return *features* with the first feature narrowed that rules out *cells*, if one does."""
        fields = (field for field in self._space.fields.values() if not field & ~features)
        field = next((field for field in fields if field & cells and field & ~cells), 0)
        return features & ~(cells & field)

    def _drop_if_explained(self, lemma: str) -> None:
        """Drop a word such as *dachen*, whose *dachte* and *gedacht* belong to *denken*."""
        explained, own, unshared = self._explained[lemma], 0, 0
        for text in explained:
            rivals = (self.words[each] for each in self._with_form[text] if each != lemma)
            taken = [cell for rival in rivals for cell in rival.forms[text]]
            own += self.inflector.count(text, self.words[lemma].forms[text], unless=taken)
            unshared += 0 if taken else explained[text]
        is_shared = own <= (1 - _MOST_SHARED) * explained.total()
        word = self.words[lemma]
        # A verb, or a noun that is its own principal part, needs a spelling of its own.
        is_shared |= unshared < self._at_least and (self._is_verb or word.lemma in word.parts)
        if is_shared and unshared < max(self._at_least, _DEFECTIVE_SHARE * explained.total()):
            self.rejected["a form of another word"] += 1
            for text in self.words.pop(lemma).forms.keys() & self._with_form.keys():
                self._with_form[text].remove(lemma)


_NONE: Counter[str] = Counter()
