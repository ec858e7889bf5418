"""The words of a grammar. All are checked at once, but each is inflected only when asked for."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

import attrs

from pgdsl.frames.checks.findings import Findings
from pgdsl.frames.features import FeatureSpace
from pgdsl.frames.lexicon.paradigms import Demand, Paradigms, Table
from pgdsl.frames.variants import CompiledFrame, Segment, Variant
from pgdsl.frames.weights import Weights
from pgdsl.grammar.diagnostics import Source
from pgdsl.grammar.features import source_of
from pgdsl.grammar.frames import Role
from pgdsl.grammar.lexicon import PARTICLE_SIGN, Entry, Headword, Paradigm, Parameter, Row
from pgdsl.grammar.production import Production, Weighed

_LEMMA = "lemma"
#: A form that is in the mobile and takes a slot, but is not pronounced.
SILENT_FORM = "∅"


class Cell(NamedTuple):
    """The features of one form, and its text if a ``spell`` line names it."""

    features: int
    word: str | None = None


@attrs.frozen(eq=False)
class WordClass:
    """Words that behave alike in a frame. There is one object for each class."""

    frame: CompiledFrame
    cells: tuple[Cell, ...]
    has_particle: bool


class Lexeme(NamedTuple):
    """A word in one frame: a form for each cell of its class, and its share of the frame."""

    lemma: str
    word_class: WordClass
    forms: tuple[str, ...]
    particle: str | None
    share: float

    def text(self, segment: Segment, cell: int) -> str:
        """Return the word in one of its `word_segments`, where its form is that of *cell*."""
        if segment.role is Role.WORD:
            return str(segment.options[0].name)
        return self.forms[cell] if segment.role is Role.ANCHOR else self.particle or ""


class _Kind(NamedTuple):
    """What a ``word`` line says about all its headwords, for one of its frames."""

    frame: CompiledFrame
    table: Table
    features: int
    #: Those of the paradigm's demands that the line's features leave open.
    demands: tuple[Demand, ...]


_Parts = tuple[str | None, ...]
#: The number of a ``word`` line, that of one of its headwords, and one of its frames.
_Origin = tuple[int, int, str]
#: The lines that are in force for a lemma, by its spelling, their frame and their features.
_Senses = dict[tuple[str, str, int], tuple[Headword, _Kind, _Origin]]
#: A lemma as it was written, its principal parts, its kind and its weight.
_Sense = tuple[str, _Parts, _Kind, float]


class Lexicon:
    """Finds lexemes by lemma. A particle verb's lemma may be given with or without its plus."""

    def __init__(
        self,
        production: Production,
        frames: Mapping[str, CompiledFrame],
        paradigms: Paradigms,
        respelt: Collection[str],
        space: FeatureSpace,
        weights: Weights,
        findings: Findings,
    ) -> None:
        self._frames = frames
        self.paradigms = paradigms
        self._respelt = frozenset(respelt)
        self._space = space
        self._lexemes: dict[str, tuple[Lexeme, ...]] = {}
        self._classes: dict[tuple[str, tuple[Cell, ...], bool], WordClass] = {}
        self._cells: dict[tuple[tuple[int, ...], int], tuple[list[int], tuple[Cell, ...]]] = {}
        for frame in frames.values():
            if frame.paradigm:
                findings.knows(frame.paradigm, paradigms.tables, "paradigm")
        kinds: dict[object, list[_Kind]] = {}
        listed: dict[str, _Senses] = {}
        #: What has given way to another line.
        self.replaced: set[_Origin] = set()
        for line, entry in enumerate(production.entries):
            key = entry.classes, entry.features, entry.rows
            if key not in kinds:
                kinds[key] = self._read_kinds(entry, findings)
            for kind in kinds[key]:
                for place, headword in enumerate(entry.headwords):
                    _check_headword(headword, kind, findings)
                    self._check_demands(headword, kind, findings)
                    senses = listed.setdefault(plain_lemma(headword.lemma), {})
                    origin = line, place, kind.frame.name
                    self._enter(senses, headword, kind, origin, production.default_sources)
        self._totals: dict[str, float] = defaultdict(float)
        #: Plain values, since a large lexicon should be quick to store and load.
        self._listed: dict[str, list[_Sense]] = {lemma: [] for lemma in listed}
        for lemma, senses in listed.items():
            for headword, kind, _ in senses.values():
                weight = weights.find(Weighed.WORD, lemma, (kind.frame.name,))
                self._totals[kind.frame.name] += weight
                self._listed[lemma].append((*_spelling_of(headword), kind, weight))

    @property
    def lemmas(self) -> Collection[str]:
        return self._listed.keys()

    def frames_of(self, lemma: str) -> list[str]:
        return [kind.frame.name for _, _, kind, _ in self._listed.get(plain_lemma(lemma), ())]

    def lexemes(self, lemma: str) -> tuple[Lexeme, ...]:
        """Return *lemma* in each of its frames, or nothing if it is unknown."""
        if lemma not in self._lexemes:
            senses = self._listed.get(plain_lemma(lemma))
            if not senses:
                return ()
            self._lexemes[lemma] = tuple(self._inflect(*sense) for sense in senses)
        return self._lexemes[lemma]

    def with_form(self, text: str) -> Sequence[Lexeme]:
        """Return the lexemes that have the form *text*, apart from any particle."""
        return self._by_form.get(text, ())

    def forms_of(self, entry: Entry) -> set[str]:
        """Return the forms that *entry* would add, also with a particle before them.

        There are none if it names a frame or a feature that this grammar lacks.
        """
        kinds = self._read_kinds(entry, findings := Findings())
        spellings = [] if findings else list(map(_spelling_of, entry.headwords))
        lexemes = [self._inflect(*spelling, kind, 0) for kind in kinds for spelling in spellings]
        return {(each.particle or "") + form for each in lexemes for form in each.forms}

    @cached_property
    def _by_form(self) -> dict[str, list[Lexeme]]:
        index = defaultdict(list)
        for lexeme in self:
            for form in set(lexeme.forms):
                index[form].append(lexeme)
        return index

    def __iter__(self) -> Iterator[Lexeme]:
        return (lexeme for lemma in self._listed for lexeme in self.lexemes(lemma))

    def _enter(
        self,
        senses: _Senses,
        headword: Headword,
        kind: _Kind,
        origin: _Origin,
        defaults: Collection[Source | None],
    ) -> None:
        """List a word among the *senses* of its lemma, in place of earlier lines for its frame.

        Only within one file can two such lines be homonyms, and then their features must conflict.
        A word of the files *defaults* replaces none, and gives way in all frames of its class.
        """
        source = source_of(headword.lemma) if senses else None
        # In a file that 0.1.0 compiled, a line replaces only one with the very same features.
        for key, (rival, old, _) in [] if source and source.edition < 2 else list(senses.items()):
            lemma, frame, features = key
            home = source_of(rival.lemma)
            if home in defaults and source not in defaults:
                if _are_alike(old.frame, kind.frame):
                    self.replaced.add(senses.pop(key)[2])
            elif (lemma, frame) != (headword.lemma, kind.frame.name):
                continue
            elif source in defaults and home not in defaults:
                self.replaced.add(origin)
                return
            elif home is not source or self._space.is_possible(features & kind.features):
                self.replaced.add(senses.pop(key)[2])
        senses[headword.lemma, kind.frame.name, kind.features] = headword, kind, origin

    def _read_kinds(self, entry: Entry, findings: Findings) -> list[_Kind]:
        tables = self.paradigms.tables
        known = [*self._frames, *tables]
        if not all([findings.knows(name, known, "frame or paradigm") for name in entry.classes]):  # noqa: C419
            return []
        frames = [self._frames[name] for name in entry.classes if name in self._frames]
        named = [tables[name] for name in entry.classes if name not in self._frames]
        lemma = entry.headwords[0].lemma
        if entry.rows or not named:
            rows = entry.rows or (Row((_LEMMA,)),)
            own = self.paradigms.compile(Paradigm("its line", (Parameter(_LEMMA),), rows))
            named += [own] if entry.rows else []
        if not frames or len(named) > 1:
            title = f"{lemma} has {'more than one paradigm' if frames else 'no frame'}"
            findings.blame(lemma, title, "after the colon come frames, and at most one paradigm.")
            return []
        features = self._space.resolve(entry.features, findings)
        kinds = [
            self._kind(
                frame, named[0] if named else tables.get(frame.paradigm or "", own), features
            )
            for frame in frames
        ]
        for table in (kind.table for kind in kinds):
            if not any(self._space.is_possible(cell & features) for cell in table.cells):
                title = f"no form of {lemma} has these features"
                findings.blame(lemma, title, f"compare them with those in {table.name}.")
        return kinds

    def _kind(self, frame: CompiledFrame, table: Table, features: int) -> _Kind:
        space = self._space
        stated = space.names_of(space.narrowed(features))
        roots = [variant.features for variant in frame.variants] or [space.anything]
        demands = tuple(
            demand
            for demand in table.demands
            if (demand.part is not None or demand.name not in stated)
            and space.is_possible(features & demand.features)
            and any(space.is_possible(root & demand.features) for root in roots)
        )
        return _Kind(frame, table, features, demands)

    def _check_demands(self, headword: Headword, kind: _Kind, findings: Findings) -> None:
        lemma = headword.lemma
        for name, part, _, pattern in kind.demands:
            is_given = part is not None and part < len(headword.parts)
            if is_given or not (found := pattern.search(lemma)):
                continue
            if name == PARTICLE_SIGN:
                if not _has_particle(lemma) and headword.parts[:1] != (None,):
                    parted = f"{lemma[: found.end()]}{PARTICLE_SIGN}{lemma[found.end() :]}"
                    hint = f"write {parted}, or {lemma} (_) if it never separates."
                    findings.blame(lemma, f"{lemma} seems to have a particle", hint)
            elif part is None:
                values = self._space.values_of(self._space.fields[name])
                hint = f"end its line with {' or '.join(f'[{value}]' for value in values)}."
                findings.blame(lemma, f"{lemma} has no {name}", hint)
            else:
                parts = ", ".join(kind.table.parameters[1 : part + 2]).upper()
                hint = f"write {lemma} ({parts}), with _ for a part that is regular."
                findings.blame(lemma, f"{lemma} looks irregular, and has no {name}", hint)

    def _inflect(self, lemma: str, parts: _Parts, kind: _Kind, weight: float) -> Lexeme:
        frame, table, features, _ = kind
        base, particle = _split(lemma, frame.particle)
        for pattern, assumed in table.assumptions:
            if not self._space.narrowed(assumed) & ~features and pattern.search(base):
                features &= assumed
        if (table.cells, features) not in self._cells:
            kept = [n for n, c in enumerate(table.cells) if self._space.is_possible(c & features)]
            cells = tuple(Cell(table.cells[number] & features) for number in kept)
            self._cells[table.cells, features] = kept, cells
        kept, cells = self._cells[table.cells, features]
        spelt = table.forms([base, *parts])
        forms = tuple([str(spelt[number]) for number in kept])
        if not self._respelt.isdisjoint(forms) or "" in forms:
            # An empty form is one that the word lacks.
            cells = tuple(
                Cell(cell.features, form if form in self._respelt else None)
                for cell, form in zip(cells, forms, strict=True)
                if form
            )
            forms = tuple(filter(None, forms))
        if SILENT_FORM in forms:
            forms = tuple("" if form == SILENT_FORM else form for form in forms)
        key = frame.name, cells, particle is not None
        word_class = self._classes.get(key) or WordClass(frame, cells, particle is not None)
        self._classes[key] = word_class
        share = weight / (self._totals[frame.name] or 1)
        return Lexeme(plain_lemma(lemma), word_class, forms, particle, share)


def word_segments(variant: Variant, word_class: WordClass) -> list[Segment]:
    """Return the branches that are words: the anchor, the frame's own, and any particle."""
    return [
        segment
        for segment in variant.segments
        if segment.role in (Role.ANCHOR, Role.WORD)
        or (word_class.has_particle and segment.role is not Role.PHRASE)
    ]


def plain_lemma(lemma: str) -> str:
    """Return *lemma* without the plus sign between a verb and its particle."""
    return "".join(lemma.split(PARTICLE_SIGN)) if _has_particle(lemma) else str(lemma)


def _spelling_of(headword: Headword) -> tuple[str, _Parts]:
    return str(headword.lemma), tuple([part and str(part) for part in headword.parts])


def _are_alike(one: CompiledFrame, other: CompiledFrame) -> bool:
    """Say whether the words of two frames have the same part of speech."""
    anchors = (each.variants[0].anchor for each in (one, other) if each.variants)
    return len({anchor.options[0].name for anchor in anchors}) == 1


def _has_particle(lemma: str) -> bool:
    return PARTICLE_SIGN in lemma and all(lemma.split(PARTICLE_SIGN))


def _split(lemma: str, side: Role | None) -> tuple[str, str | None]:
    if not _has_particle(lemma):
        return str(lemma), None
    before, after = lemma.split(PARTICLE_SIGN, 1)
    return (after, before) if side is Role.PREFIX else (before, after)


def _check_headword(headword: Headword, kind: _Kind, findings: Findings) -> None:
    lemma = headword.lemma
    if misfit := kind.table.misfit([lemma, *headword.parts]):
        findings.blame(lemma, f"{lemma} has {misfit}", "principal parts follow the lemma in ( ).")
    if not _has_particle(lemma):
        return
    base, particle = _split(lemma, kind.frame.particle)
    if kind.frame.particle is None or lemma.count(PARTICLE_SIGN) > 1:
        hint = "a frame takes one particle, with a line such as PRT before +."
        findings.blame(lemma, f"the frame {kind.frame.name} has no place for this particle", hint)
    elif particle and kind.frame.particle is Role.PREFIX and not base.startswith(particle):
        for part in headword.parts:
            # A part with the particle is the particle, then something that begins like the verb.
            if (
                part
                and part.startswith(particle)
                and base[0] in part[len(particle) :][:3]
                and part[0] != base[0]
            ):
                hint = f"give the principal parts of {base} alone."
                findings.blame(lemma, f"{part} has the particle in it", hint)
