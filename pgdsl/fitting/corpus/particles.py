"""Tells which verbs have a particle that is written onto them, as in *anrufen* and *opbellen*."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from os.path import commonprefix

from pgdsl.fitting.corpus.observations import Use

#: Each particle adds rules to the compiled grammar, so only the commonest are kept.
_MOST_PARTICLES = 28
#: A particle has at least this share of the uses of all. Rarer ones are mostly slips.
_LEAST_SHARE = 0.002
#: A beginning is a particle if it is apart from the stem in this share of the lemma's uses.
_LEAST_APART = 0.04
_SHORTEST_VERB = 3
#: An infix, as in an*ge*rufen, has this many letters, and this share of all that seem to be one.
_INFIX_LETTERS = 2
_LEAST_INFIX_SHARE = 0.1
_INFINITIVE_MARKER = ("PINF",)


def common_particles(counts: Counter[str]) -> set[str]:
    """Return the particles that a lexicon keeps, given the *counts* of all."""
    least = _LEAST_SHARE * counts.total()
    return {
        word for word, n in counts.most_common(_MOST_PARTICLES) if n >= least and word.isalpha()
    }


def plain_spelling(use: Use) -> tuple[str, str]:
    """Return a form and its lemma in lower case. Some lemmatisers join a word's parts with _."""
    return use.form.lower(), use.lemma.lower().replace("_", "")


class Particles:
    """Finds the particles in the *uses* of one class. Those that *suspect* matches may have one."""

    def __init__(self, uses: Mapping[Use, int], suspect: re.Pattern[str] | None) -> None:
        #: How often the text parts each particle from each verb, by a space or by an infix.
        self._apart: Counter[tuple[str, str]] = Counter()
        whole: Counter[tuple[str, str]] = Counter()
        markers: Counter[str] = Counter()
        for use, count in uses.items():
            text, lemma = plain_spelling(use)
            if particle := use.shape.particle:
                self._apart[particle, _without(particle, text, lemma)] += count
            else:
                whole[text, lemma] += count
            markers.update(b.lemma for b in use.shape.branches if b.functions == _INFINITIVE_MARKER)
        self._marker = max(markers, key=markers.__getitem__, default="")
        self._beginnings = {particle for particle, _ in self._apart if len(particle) > 1}
        self._lemma_of = dict(pair for pair, _ in reversed(whole.most_common()))
        self._verbs = {lemma for _, lemma in (*self._apart, *whole)}
        lemmas: Counter[str] = Counter()
        for (text, lemma), count in whole.items():
            if marked := self._around_marker(text):
                self._apart[marked] += count
            lemmas["".join(marked) if marked else lemma] += count
        self._count_infixes(whole)
        found = ((lemma, self._find(lemma, count, suspect)) for lemma, count in lemmas.items())
        self._particle_of = {lemma: particle for lemma, particle in found if particle}

    def split(self, text: str, lemma: str, particle: str) -> tuple[str, str, str]:
        """Return a form and its lemma without their particle, and that."""
        if particle:
            return text, _without(particle, text, lemma), particle
        if marked := self._around_marker(text):
            return marked[1], marked[1], marked[0]
        particle = self._particle_of.get(lemma, "")
        if particle and text.startswith(particle) and text != particle:
            return text[len(particle) :], lemma[len(particle) :], particle
        # The parser's lemma may be wrong for the whole, and right for the verb alone.
        for particle, rest in self._cuts(text):
            verb = self._lemma_of.get(rest, "")
            if self._particle_of.get(particle + verb) == particle:
                return rest, verb, particle
        return text, lemma, ""

    def has_infix(self, text: str, lemma: str) -> bool:
        """Say whether *text* is *lemma* with an infix, as a verb with any particle has."""
        cut = len(commonprefix([text, lemma]))  # noqa: RUF071
        # Gegeben is not ge-ge-ben.
        is_beginning = cut > 1 and text[:cut] not in self._infixes
        return is_beginning and any(
            text[cut:].startswith(infix + lemma[cut:][:1]) for infix in self._infixes
        )

    def _cuts(self, text: str) -> Iterator[tuple[str, str]]:
        """Yield each particle that *text* may begin with, the longest first, and the rest."""
        for cut in range(len(text) - _SHORTEST_VERB, 1, -1):
            if text[:cut] in self._beginnings:
                yield text[:cut], text[cut:]

    def _around_marker(self, text: str) -> tuple[str, str] | None:
        """Return the parts of *anzurufen*, but not of *hinzufügen*, whose particle is *hinzu*."""
        marker = self._marker
        for particle, rest in self._cuts(text) if marker else ():
            verb = rest.removeprefix(marker)
            if verb != rest and len(verb) > _SHORTEST_VERB:
                is_particle = self._apart[particle + marker, verb] > self._apart[particle, verb]
                if not is_particle and (verb in self._verbs or particle + verb in self._verbs):
                    return particle, verb
        return None

    def _count_infixes(self, whole: Mapping[tuple[str, str], int]) -> None:
        infixed: Counter[tuple[str, str, str]] = Counter()
        for (text, lemma), count in whole.items():
            for particle, verb in self._cuts(lemma):
                rest = text.removeprefix(particle)
                is_shifted = rest[_INFIX_LETTERS:].startswith(verb[0]) and rest[:3] != verb[:3]
                if rest != text and is_shifted and rest[:_INFIX_LETTERS] != self._marker:
                    infixed[rest[:_INFIX_LETTERS], particle, verb] += count
        infixes = Counter(infix for infix, _, _ in infixed)
        self._infixes = {i for i, n in infixes.items() if n >= _LEAST_INFIX_SHARE * infixes.total()}
        for (infix, particle, verb), count in infixed.items():
            if infix in self._infixes:
                self._apart[particle, verb] += count

    def _find(self, lemma: str, count: int, suspect: re.Pattern[str] | None) -> str:
        least = max(1, _LEAST_APART * count)
        shown = [cut for cut in self._cuts(lemma) if self._apart[cut] >= least]
        # Where the text is too small to tell, a paradigm may know the beginning for a particle.
        if not shown and least == 1 and suspect and suspect.search(lemma):
            shown = [cut for cut in self._cuts(lemma) if cut[1] in self._verbs]
        return max(shown, key=lambda cut: cut[1] in self._verbs, default=("", ""))[0]


def _without(particle: str, text: str, lemma: str) -> str:
    """A lemmatiser may or may not write a particle that stands apart onto its verb."""
    is_joined = lemma.startswith(particle) and not text.startswith(particle)
    return lemma[len(particle) :] or lemma if is_joined else lemma
