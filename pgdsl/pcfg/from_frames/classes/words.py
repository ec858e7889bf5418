"""The categories that are single words. Words that behave alike share them."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from typing import cast

import attrs

from pgdsl.frames.compiled import CompiledProduction
from pgdsl.frames.fusions import Tag
from pgdsl.frames.lexicon.words import Lexeme, WordClass
from pgdsl.grammar.orders import Kind
from pgdsl.grammar.production import Weighed
from pgdsl.pcfg.from_frames.particles import Particles
from pgdsl.pcfg.from_frames.store import RuleStore, total_by_key


@attrs.frozen(eq=False)
class WordGroup:
    """The words of one class that have the same particle, or none."""

    word_class: WordClass
    particle: str | None
    lexemes: list[Lexeme] = attrs.field(repr=False)


@attrs.frozen(eq=False)
class Anchor:
    """Forms that can stand in for each other: each is a group and the number of a cell."""

    part_of_speech: str
    #: How the order model sees them.
    kind: Kind
    forms: tuple[tuple[WordGroup, int], ...]
    #: The function of its phrase, if the weight of any word depends on that.
    function: str = ""
    #: Whether its words go with `ANY_PARTICLE`, and so may have different particles.
    takes_any_particle: bool = False


class AnyParticle:
    """Stands for the particle of whichever verb is the anchor."""


ANY_PARTICLE = AnyParticle()
#: A branch that is one word.
WordSource = Anchor | AnyParticle | str


def group_words(compiled: CompiledProduction) -> dict[str, list[WordGroup]]:
    """Return the groups of each frame, leaving out the words that have no weight."""
    lexemes: dict[tuple[WordClass, str | None], list[Lexeme]] = defaultdict(list)
    for lexeme in compiled.lexicon:
        if lexeme.share:
            lexemes[lexeme.word_class, lexeme.particle].append(lexeme)
    groups = defaultdict(list)
    for (word_class, particle), members in lexemes.items():
        groups[word_class.frame.name].append(WordGroup(word_class, particle, members))
    return groups


class WordCategories:
    """Makes the category of each anchor, word of a frame and joined word once."""

    def __init__(self, compiled: CompiledProduction, store: RuleStore) -> None:
        self._space = compiled.space
        self._weights = compiled.weights
        self._store = store
        self.particles = Particles(store)
        self._all_particles = sorted({each.particle or "" for each in compiled.lexicon} - {""})
        self.of_text = cache(self._of_text)
        self._of_parts = cache(self._find_category)
        self._placeholder = cache(self._make_placeholder)
        self._of_form = cache(self._make_form)
        self._factors = cache(self._find_factors)
        self.with_function = cache(self._with_function)

    def _with_function(self, anchor: Anchor, function: str) -> Anchor:
        """Return *anchor* in a phrase that has *function*."""
        is_weighed = any(self._factors(group, function) for group, _ in anchor.forms)
        return attrs.evolve(anchor, function=function) if is_weighed else anchor

    def _find_factors(self, group: WordGroup, function: str) -> list[float] | None:
        """Return what *function* multiplies each word of *group* by, if it does any."""
        if not self._weights.depend_on(Weighed.WORD, function):
            return None
        scopes = (group.word_class.frame.name,)
        lemmas = (each.lemma for each in group.lexemes)
        factors = [self._weights.factor(Weighed.WORD, each, function, scopes) for each in lemmas]
        return factors if any(factor != 1 for factor in factors) else None

    def of_parts(self, parts: tuple[WordSource, ...], owner: int) -> int:
        """Return the category of *parts* written as one word, in the frame *owner* of a cluster."""
        needs_particle = any(type(part) is Anchor and part.takes_any_particle for part in parts)
        if needs_particle == (ANY_PARTICLE in parts):
            return self._of_parts(parts, None)
        return self._placeholder(parts, owner)

    def _make_placeholder(self, parts: tuple[WordSource, ...], owner: int) -> int:
        own = [g.particle or "" for part in parts if type(part) is Anchor for g, _ in part.forms]
        particles = dict.fromkeys(own or self._all_particles)
        return self.particles.placeholder(owner, {p: self._of_parts(parts, p) for p in particles})

    def _find_category(self, parts: tuple[WordSource, ...], particle: str | None) -> int:
        """Return the category of *parts*, with only the verbs of *particle* if that is given."""
        place = next((n for n, part in enumerate(parts) if type(part) is Anchor), None)
        if place is None:
            return self.of_text(_join(parts, particle))
        anchor, forms = cast(Anchor, parts[place]), []
        for group, cell in anchor.forms:
            if particle in (None, group.particle):
                function = anchor.function if self._factors(group, anchor.function) else ""
                around = (
                    _join(each, group.particle) for each in (parts[:place], parts[place + 1 :])
                )
                forms.append(self._of_form(anchor.part_of_speech, group, cell, function, *around))
        if len(forms) == 1:
            return forms[0]
        name = self._store.naming.forms(anchor.part_of_speech, group.word_class.frame.name)
        return self._store.exactly({(form,): 1.0 for form in forms}, name)

    def _of_text(self, text: str) -> int:
        category = self._store.add_word(text)
        self._store.tags[category] = Tag()
        self._spell(category, {text: 1.0})
        return category

    def _make_form(
        self, tag: str, group: WordGroup, cell: int, function: str, before: str, after: str
    ) -> int:
        frame, features = group.word_class.frame.name, group.word_class.cells[cell].features
        name = self._store.naming.form(tag, frame, self._space.describe(features))
        category = self._store.add(name)
        self._store.tags[category] = Tag(frame, tag, features)
        factors = self._factors(group, function) or [1.0] * len(group.lexemes)
        forms = (
            (before + each.forms[cell] + after, each.share * factor)
            for each, factor in zip(group.lexemes, factors, strict=True)
        )
        self._spell(category, total_by_key(forms))
        return category

    def _spell(self, category: int, texts: dict[str, float]) -> None:
        """Text is split at spaces, so a form such as 'New York' is a rule with several words."""
        store = self._store
        store.words[category] = {text: w for text, w in texts.items() if len(text.split()) == 1}
        for text in (text for text in texts if text not in store.words[category]):
            store.bodies[category][tuple(map(self.of_text, text.split()))] = texts[text]


def _join(parts: Sequence[WordSource], particle: str | None) -> str:
    return "".join([part if isinstance(part, str) else particle or "" for part in parts])
