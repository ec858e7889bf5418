"""Makes ``word`` lines and their weights from parsed text, keeping the parser's slips out."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import reduce
from itertools import product
from operator import and_, or_
from typing import NamedTuple

import attrs

from pgdsl.fitting.corpus.habits import OBJECT, REFLEXIVE
from pgdsl.fitting.corpus.lemmas import SlipError
from pgdsl.fitting.corpus.observations import Observations
from pgdsl.fitting.corpus.principal_parts import Inflected, needed_parts
from pgdsl.fitting.corpus.trees import CLAUSE
from pgdsl.fitting.corpus.valency import Usage
from pgdsl.fitting.corpus.word_features import (
    assumable_features,
    features_from_pronouns,
    selections,
)
from pgdsl.fitting.corpus.words import NAME_FRAME, CorpusWords, Key, LexiconOptions
from pgdsl.frames.compiled import CompiledProduction
from pgdsl.frames.features import bits_of
from pgdsl.frames.lexicon.words import plain_lemma
from pgdsl.grammar.features import Restriction
from pgdsl.grammar.frames import Role
from pgdsl.grammar.lexicon import PARTICLE_SIGN, Entry, Headword
from pgdsl.grammar.production import Weighed, Weight, WeightKey

#: Any word may be taken for one of these. It needs this many times the count of other words, and
#: must clearly be one in this share of the times that it is written.
_RARE_FACTOR = 3
_LEAST_SHARE_OF_SPELLING = {NAME_FRAME: 0.02, "degree-word": 0.2}
#: A word with fewer uses than this many times the least must be so common in a frequency list.
_SURE_FACTOR = 10
_LEAST_FREQUENCY = 4e-7
#: A mass noun has no plural if it shows none in this many uses.
_LEAST_WITHOUT_PLURAL = 20
#: In a verb with objects in this share of its uses, *is opened* is no sign of an auxiliary.
_MOST_OBJECTS = 0.6


class CorpusLexicon(NamedTuple):
    """The lines to add, the weights of all open-class words, and why lemmas were left out."""

    entries: list[Entry]
    weights: list[Weight]
    rejected: Counter[str]


def make_lexicon(
    compiled: CompiledProduction, observations: Observations, options: LexiconOptions
) -> CorpusLexicon:
    """Return the words of a corpus, in the frames that *compiled* has."""
    return _Builder(compiled, observations, options).build()


class _Builder:
    def __init__(
        self, compiled: CompiledProduction, found: Observations, options: LexiconOptions
    ) -> None:
        self._compiled, self._space, self._frames = compiled, compiled.space, compiled.frames
        self._found, self._options = found, options
        self._words = CorpusWords(compiled, found, options)

    def build(self) -> CorpusLexicon:
        rejected = sum(
            (each.rejected for each in self._words.vocabularies.values()), Counter[str]()
        )
        entries: list[Entry] = []
        counts: dict[tuple[str, str], float] = {}
        unit = self._found.word_unit
        for key in sorted(
            self._words.usages, key=lambda key: (-self._words.usages[key].times, key)
        ):
            least = self._options.at_least * (
                _RARE_FACTOR if key.kind in _LEAST_SHARE_OF_SPELLING else 1
            )
            if self._words.usages[key].times >= least:
                try:
                    lines, weights = self._lines_and_weights(key)
                except SlipError as slip:
                    rejected[str(slip)] += 1
                    continue
                # A noun with a capital may be a name too, but no word has a frame twice.
                if counts.keys().isdisjoint(weights):
                    entries += lines
                    counts |= weights
        if counts:
            counts = dict(self._listed_weights()) | counts
        weighed = [
            Weight(WeightKey(Weighed.WORD, lemma, None, frame), float(f"{count / unit:.3g}"))
            for (lemma, frame), count in counts.items()
        ]
        entries.sort(key=lambda entry: (entry.headwords[0].lemma.lower(), entry.classes))
        return CorpusLexicon(entries, sorted(weighed, key=_weight_order), rejected)

    def _listed_weights(self) -> Iterator[tuple[tuple[str, str], float]]:
        """Yield a count for each of the grammar's words in a frame that the lexicon adds to."""
        lexicon = self._compiled.lexicon
        is_open = {name for seen in self._words.attester.kinds.values() for name in seen.classes}
        for lemma in lexicon.lemmas:
            for frame in is_open.intersection(lexicon.frames_of(lemma)):
                yield (lemma, frame), max(1, self._words.listed_counts[lemma, frame])

    def _lines_and_weights(self, key: Key) -> tuple[list[Entry], dict[tuple[str, str], float]]:
        """Return a line for each set of frames in which the word has the same features."""
        word, usage = self._words.vocabularies[key.kind].words[key.base], self._words.usages[key]
        written = self._written(key, word)
        lemma = plain_lemma(written)
        listed = self._compiled.lexicon.frames_of(lemma)
        if self._is_function_word(key):
            return [], {}
        self._check_word(key, word, usage, is_listed=bool(listed))
        counts = self._frame_counts(key, usage, listed)
        lines: dict[int, list[str]] = defaultdict(list)
        weights: dict[tuple[str, str], float] = {}
        for frame, count in counts.items():
            own = [] if frame in listed else list(self._features(key, word, written, frame, counts))
            for features in own:
                lines[features].append(frame)
            if own or frame in listed:
                weights[lemma, frame] = count / (len(own) or 1)
        if not weights:
            raise SlipError("with no frame or auxiliary shown")
        line = self._line(key, word, written)
        entries = [
            attrs.evolve(line, classes=(*frames, *line.classes), features=self._stated(features))
            for features, frames in lines.items()
        ]
        return entries, weights

    def _is_function_word(self, key: Key) -> bool:
        """Say whether the word mostly has frames that no content word has, as *be* does."""
        lemma = plain_lemma(self._written(key, self._words.vocabularies[key.kind].words[key.base]))
        listed = self._compiled.lexicon.frames_of(lemma)
        classes, category = (
            self._words.attester.kinds[key.kind].classes,
            self._frames[key.kind].category,
        )
        closed = [f for f in listed if f not in classes and self._frames[f].category == category]
        if category != CLAUSE or len(closed) == len(listed):
            return bool(closed)
        as_content = self._words.usages.get(key, Usage()).times
        return sum(self._words.listed_counts[lemma, frame] for frame in closed) > as_content

    def _check_word(self, key: Key, word: Inflected, usage: Usage, is_listed: bool) -> None:
        if is_listed:
            return
        at_least, _, frequencies = self._options
        frequency = frequencies.get(plain_lemma(self._written(key, word)).casefold(), 0)
        if frequency and not key.particle:
            # A verb's lemma is seldom its commonest form.
            frequency = max(frequency, sum(frequencies.get(f.casefold(), 0) for f in word.forms))
        is_unsure = frequencies and usage.times < _SURE_FACTOR * at_least
        # An English verb and its particle are two words of the list.
        if (
            is_unsure
            and frequency < _LEAST_FREQUENCY
            and (key.kind in self._words.joined or not key.particle)
        ):
            raise SlipError("rare in the frequency list")
        if key.particle:
            if key.particle not in self._words.particles:
                raise SlipError("with a rare particle")
            if not self._words.is_particle_verb(key) or self._is_function_word(
                key._replace(particle="")
            ):
                raise SlipError("whose particle may be a preposition")
        elif key.kind in _LEAST_SHARE_OF_SPELLING:
            least = _LEAST_SHARE_OF_SPELLING[key.kind] * self._found.spellings[word.lemma]
            if usage.evidence(key.kind)[0] < max(least, 2):
                raise SlipError("nearly always of another class")
        elif word.lemma[0].isupper():
            as_name = self._words.usages.get(Key(NAME_FRAME, key.base), Usage()).times
            if as_name > _RARE_FACTOR * usage.times:
                raise SlipError("nearly always of another class")

    def _frame_counts(self, key: Key, usage: Usage, listed: Sequence[str]) -> dict[str, float]:
        """Return the word's frames, among which all its uses are shared out."""
        counts, names = usage.counts(), {*self._words.valencies[key.kind].frames_of(usage)}
        if self._frames[key.kind].category != CLAUSE:
            # Any noun can have a determiner, and the uses that are in doubt are like those.
            names = {name for name in names if usage.evidence(name)[0] > 1} | {key.kind}
        names |= counts.keys() & listed
        classes = self._words.attester.kinds[key.kind].classes
        evidence = {name: usage.evidence(name) for name in sorted(names) if self._suits(key, name)}
        kept = {name: (count + 0.5) / (total + 1) for name, (count, total) in evidence.items()}
        total = sum(kept.values())
        return {name: usage.times * n / total for name, n in kept.items() if name in classes}

    def _suits(self, key: Key, frame: str) -> bool:
        return not key.particle or self._words.has_particles(frame)

    def _written(self, key: Key, word: Inflected) -> str:
        if not key.particle:
            return word.lemma
        is_prefix = self._frames[key.kind].particle is Role.PREFIX
        return PARTICLE_SIGN.join((key.particle, word.lemma)[:: 1 if is_prefix else -1])

    def _line(self, key: Key, word: Inflected, written: str) -> Entry:
        """Return the word's line without its frames and features."""
        if (key.kind, key.base) in self._words.own_lines:
            headword, entry = self._words.own_lines[key.kind, key.base]
            paradigms = tuple(name for name in entry.classes if name not in self._frames)
            return Entry((Headword(written, headword.parts),), paradigms, (), entry.rows)
        parts = word.parts
        needed = needed_parts(word.table, written, word.features, self._space)
        if needed and max(needed) >= len(parts):
            raise SlipError("with an irregular form that the text lacks")
        if (joined := self._words.joined.get(key.kind)) and any(
            joined.has_infix(part, word.lemma) for part in parts if part
        ):
            raise SlipError("that may have a particle")
        if (
            not key.particle
            and (suspect := self._words.suspect(key.kind))
            and suspect.search(written)
        ):
            # Only a regular first part can say that the verb has no particle.
            if parts[:1] not in ((), (None,)):
                raise SlipError("that may have a particle")
            parts = parts or (None,) * (len(word.table.parameters) > 1)
        paradigms = () if word.table is self._words.table(key.kind) else (word.table.name,)
        return Entry((Headword(written, parts),), paradigms, ())

    def _features(
        self, key: Key, word: Inflected, written: str, frame: str, counts: Mapping[str, float]
    ) -> Iterator[int]:
        """Yield the features of each line that the word has in *frame*."""
        space, usage = self._space, self._words.usages[key]
        stated = assumable_features(
            self._words.table(frame), written, self._tagged(key, frame), space
        )
        features = word.features
        if (key.kind, key.base) not in self._words.own_lines:
            features &= features_from_pronouns(self._words.pronouns.get(key, {}), space)
            if len(counts) > 1 and usage.times >= _LEAST_WITHOUT_PLURAL:
                features &= self._without_guesses(key, word)
        roots = reduce(or_, (variant.features for variant in self._frames[frame].variants))
        if space.is_possible(features & roots):
            # Homonyms, such as der See and die See, are two lines.
            needed = self._words.vocabularies[key.kind].needed_features
            fields = sum(field for _, field in needed) * (word.table is self._words.table(frame))
            genders = space.settlements(features, fields)
            for each in product(genders, stated, selections(usage, frame) or [space.anything]):
                yield reduce(and_, each)

    def _without_guesses(self, key: Key, word: Inflected) -> int:
        """Return features that rule out a plural which a common mass noun never shows."""
        if self._frames[key.kind].category == CLAUSE or 0 not in word.guessed:
            return self._space.anything
        cells = self._words.vocabularies[key.kind].inflector.cells_of_part(word, 0)
        plural = reduce(or_, cells, 0)
        field = next((f for f in self._space.fields.values() if f & ~plural & word.features), 0)
        return ~plural | ~field

    def _tagged(self, key: Key, frame: str) -> Iterator[Mapping[int, int]]:
        """Yield the tags from which to tell a feature such as the auxiliary, the best first."""
        takes_object = self._takes(frame, OBJECT) or self._takes(frame, REFLEXIVE)
        for usage in (
            self._words.usages[key],
            self._words.usages.get(key._replace(particle=""), Usage()),
        ):
            counts = usage.counts()
            alike = [name for name in counts if not self._takes(name, OBJECT, REFLEXIVE)]
            clear = [
                (name, n) for (name, doubts), n in usage.frames.items() if key.kind not in doubts
            ]
            with_objects = sum(n for name, n in clear if name not in alike)
            if takes_object or with_objects > _MOST_OBJECTS * sum(n for _, n in clear):
                assumed = self._words.table(frame).assumptions
                yield {assumed[-1][1]: 1} if assumed else {}
                return
            yield sum((usage.features[name] for name in alike), Counter[int]())

    def _takes(self, frame: str, *functions: str) -> bool:
        return not {b.function for b in self._compiled.lineages[frame].branches}.isdisjoint(
            functions
        )

    def _stated(self, features: int) -> tuple[Restriction, ...]:
        space = self._space
        fields = (field for field in space.fields.values() if field & ~features)
        values = ([space.values[bit] for bit in bits_of(features & field)] for field in fields)
        return tuple(Restriction(tuple(each)) for each in values)


def _weight_order(weight: Weight) -> tuple[str, str]:
    return weight.key.name.lower(), weight.key.scope or ""
