"""Finds which word each use in a corpus is, and gathers the uses of each word."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from pgdsl.fitting.corpus.attestations import Attester
from pgdsl.fitting.corpus.lemmas import Vocabulary
from pgdsl.fitting.corpus.observations import Observations, Use
from pgdsl.fitting.corpus.particles import Particles, common_particles
from pgdsl.fitting.corpus.principal_parts import Inflected
from pgdsl.fitting.corpus.readings import FrameReader, Occurrence
from pgdsl.fitting.corpus.stated_parts import StatedParts, parts_in
from pgdsl.fitting.corpus.trees import CLAUSE
from pgdsl.fitting.corpus.valency import Usage, Valency
from pgdsl.frames.compiled import CompiledProduction
from pgdsl.frames.lexicon.paradigms import Table
from pgdsl.grammar.frames import Role
from pgdsl.grammar.lexicon import PARTICLE_SIGN, Entry, Headword, Paradigm, Parameter, Row

NAME_FRAME = "name"
#: A particle and a verb that are not written as one come together in this share of the verb's uses.
_LEAST_SHARE_OF_VERB = 0.002
#: One that can be written onto its verb is so in this share of their uses.
_LEAST_SHARE_JOINED = 0.05
_UNINFLECTED = Paradigm("", (Parameter("lemma"),), (Row(("lemma",)),))


class Key(NamedTuple):
    """A word: its class, its lemma in lower case without any particle, and the particle."""

    kind: str
    base: str
    particle: str = ""


class LexiconOptions(NamedTuple):
    """The least count of a word, any *stated* parts, and the *frequencies* of a general list."""

    at_least: int
    stated: StatedParts
    frequencies: Mapping[str, float]


class CorpusWords:
    """The *vocabularies* of each open class, and the *usages* of each word in them."""

    def __init__(
        self, compiled: CompiledProduction, found: Observations, options: LexiconOptions
    ) -> None:
        self._compiled, self._space, self._frames = compiled, compiled.space, compiled.frames
        self._found, self._options = found, options
        self._plain = compiled.lexicon.paradigms.compile(_UNINFLECTED)
        self._reader = FrameReader(compiled, found)
        #: The uses of each word of the grammar in each of its frames.
        self.listed_counts: Counter[tuple[str, str]] = Counter()
        occurrences: dict[str, list[Occurrence]] = defaultdict(list)
        for each in self._reader.occurrences():
            if each.reading and each.reading.listed:
                self.listed_counts[each.reading.listed, each.reading.variant.frame] += each.times
            if (frames := each.use.shape.meaning.frames) and frames[0] in self._frames:
                occurrences[frames[0]].append(each)
        uses = {kind: _uses(each) for kind, each in occurrences.items() if self.has_particles(kind)}
        self.joined = {
            kind: Particles(each, self.suspect(kind))
            for kind, each in uses.items()
            if self._frames[kind].particle is Role.PREFIX
        }
        self.attester = Attester(self.joined, self._reader.features)
        for use, _, times in (each for own in occurrences.values() for each in own):
            self.attester.add(use, times)
        self.own_lines: dict[tuple[str, str], tuple[Headword, Entry]] = {}
        self.vocabularies = {kind: self._vocabulary(kind) for kind in occurrences}
        self.usages: dict[Key, Usage] = defaultdict(Usage)
        for kind, own in occurrences.items():
            for each in own:
                self._attribute(kind, each)
        self.valencies = {
            kind: Valency(
                [usage for key, usage in self.usages.items() if key.kind == kind], self._bare(kind)
            )
            for kind in occurrences
        }
        self.pronouns = self._count_pronouns()
        particles: Counter[str] = Counter()
        for key, usage in self.usages.items():
            if key.particle and self.is_particle_verb(key):
                particles[key.particle] += usage.times
        self.particles = common_particles(particles)

    def is_particle_verb(self, key: Key) -> bool:
        """A stranded preposition is often taken for a particle, but is never joined to the verb."""
        usage = self.usages[key]
        if self._frames[key.kind].particle is Role.PREFIX:
            return usage.times - usage.apart > _LEAST_SHARE_JOINED * usage.times
        alone = self.usages.get(key._replace(particle=""), Usage()).times
        return self.has_particles(key.kind) and usage.times >= _LEAST_SHARE_OF_VERB * alone

    def has_particles(self, kind: str) -> bool:
        return self._frames[kind].particle is not None

    def _bare(self, kind: str) -> list[str]:
        """Return the frames of a class that have no branch which another of them lacks."""
        lineages = self._compiled.lineages
        names = self.attester.kinds[kind].classes.keys() & self._frames
        functions = {name: {b.function for b in lineages[name].branches} for name in names}
        return (
            [name for name in names if all(functions[name] <= each for each in functions.values())]
            if self._frames[kind].category != CLAUSE
            else [kind]
        )

    def suspect(self, kind: str) -> re.Pattern[str] | None:
        """Return what the paradigm takes for a verb that begins with a particle."""
        return next((d.pattern for d in self.table(kind).demands if d.name == PARTICLE_SIGN), None)

    def table(self, frame: str) -> Table:
        name = self._frames[frame].paradigm
        return self._compiled.lexicon.paradigms.tables[name] if name else self._plain

    def _vocabulary(self, kind: str) -> Vocabulary:
        seen, tables = self.attester.kinds[kind], self._compiled.lexicon.paradigms.tables
        others = [tables[name] for name in seen.classes if name in tables.keys() - self._frames]
        return Vocabulary(
            seen,
            self._found.spellings,
            [self.table(kind), *others],
            dict(self._known_words(kind)),
            {lemma.lower(): p for lemma, p in parts_in(self.table(kind), self._options.stated)},
            self._space,
            is_verb=self._frames[kind].category == CLAUSE,
            at_least=self._options.at_least,
        )

    def _known_words(self, kind: str) -> Iterator[tuple[str, Inflected]]:
        """Yield the grammar's words of a class. It knows their forms, however irregular."""
        frames, lexicon, alike = self._frames, self._compiled.lexicon, self._frames[kind]
        classes = self.attester.kinds[kind].classes
        for entry in self._compiled.source.entries:
            name = next(name for name in entry.classes if name in frames)
            if name not in classes and not alike.category == frames[name].category == CLAUSE:
                continue
            for headword in entry.headwords:
                lexemes = lexicon.lexemes(headword.lemma)
                own = [each for each in lexemes if each.word_class.frame.name == name]
                if not own or own[0].particle or "" in headword.parts:
                    continue
                forms: dict[str, list[int]] = defaultdict(list)
                for each in own:
                    for form, cell in zip(each.forms, each.word_class.cells, strict=True):
                        forms[form.lower()].append(cell.features)
                key = headword.lemma.lower()
                self.own_lines[kind, key] = headword, entry
                features = self._space.anything
                if alike.category != CLAUSE:
                    features = self._space.resolve_stated(entry.features)
                # Only principal parts of the frame's paradigm serve as a model for other words.
                is_usual = not entry.rows and all(each in frames for each in entry.classes)
                table = self.table(kind) if is_usual else self._plain
                yield key, Inflected(headword.lemma, table, features, headword.parts, dict(forms))

    def _attribute(self, kind: str, occurrence: Occurrence) -> None:
        use, reading, times = occurrence
        meaning, (text, parsed, particle) = use.shape.meaning, self.attester.spelt(use)
        tags = self._reader.features(meaning.word_features)
        if lemma := self.vocabularies[kind].lemma_of(text, parsed, tags):
            usage = self.usages[Key(kind, lemma, particle)]
            usage.times += times
            usage.apart += times * bool(use.shape.particle)
            if reading:
                frame = reading.variant.frame
                usage.frames[frame, meaning.doubts] += times
                usage.features[frame][tags] += times
                usage.selected[frame][reading.selected] += times

    def _count_pronouns(self) -> dict[Key, Counter[int]]:
        """Only a name takes its sex from *his* and *her*: a surgeon's must not be the usual one."""
        shown: dict[Key, Counter[int]] = defaultdict(Counter)
        for (kind, form, features, is_relative), count in self._found.references.items():
            # *The poor who* says nothing of the adjective.
            is_noun = kind in self.vocabularies and self._frames[kind].category == "NP"
            if is_noun and is_relative != (kind == NAME_FRAME):
                text = form.lower()
                if lemma := self.vocabularies[kind].lemma_of(text, text, self._space.anything):
                    shown[Key(kind, lemma)][self._reader.features(features)] += count
        return shown


def _uses(occurrences: Sequence[Occurrence]) -> Counter[Use]:
    uses: Counter[Use] = Counter()
    for use, _, times in occurrences:
        uses[use] += times
    return uses
