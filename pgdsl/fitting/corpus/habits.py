"""What all the uses of a verb say about how to read any one of them."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from functools import cache
from typing import NamedTuple

from pgdsl.fitting.corpus.observations import Branch, Shape, Use
from pgdsl.fitting.corpus.trees import CLAUSE

OBJECT, REFLEXIVE = "DOBJ", "REFL"
#: A verb selects a preposition if the two come together this often, in this share of the verb's
#: uses with no object, and this many times as often as they do with other verbs.
_SELECTING_COUNT = 3
_SELECTING_SHARE = 0.1
_SELECTING_RATIO = 3.0
#: A verb with fewer objects than this for each reflexive needs its reflexive.
_MOST_OBJECTS = 0.2


class Habit(NamedTuple):
    """The function words that a verb *selects*, and whether a reflexive is its only object."""

    selects: frozenset[str] = frozenset()
    is_reflexive: bool = False


class _Company(NamedTuple):
    """What a verb has with it in one use."""

    has_object: bool
    has_reflexive: bool
    words: frozenset[str]


class Habits:
    """The habits of the verbs of one corpus."""

    def __init__(self, uses: Mapping[Use, int]) -> None:
        self._company = cache(_company_of)
        self._habit = cache(Habit)
        objects, reflexives, objectless = Counter[str](), Counter[str](), Counter[str]()
        pairs: Counter[tuple[str, str]] = Counter()
        words: Counter[str] = Counter()
        for use, count in uses.items():
            if use.shape.category == CLAUSE and use.shape.meaning.frames:
                verb, company = _verb(use), self._company(use.shape)
                reflexives[verb] += count * company.has_reflexive
                (objects if company.has_object else objectless)[verb] += count
                for word in () if company.has_object else company.words:
                    pairs[verb, word] += count
                    words[word] += count
        self._reflexive = {v for v, n in reflexives.items() if objects[v] < _MOST_OBJECTS * n}
        self._selects: dict[str, frozenset[str]] = defaultdict(frozenset)
        total = objectless.total()
        for (verb, word), count in pairs.items():
            elsewhere = (words[word] - count) / max(total - objectless[verb], 1)
            least = max(_SELECTING_SHARE, _SELECTING_RATIO * elsewhere) * objectless[verb]
            if count >= max(_SELECTING_COUNT, least):
                self._selects[verb] |= {word}

    def of(self, use: Use) -> Habit:
        """Return as much of a word's habit as bears on this use of it."""
        if use.shape.category != CLAUSE:
            return _NO_HABIT
        verb, company = _verb(use), self._company(use.shape)
        is_reflexive = company.has_reflexive and verb in self._reflexive
        return self._habit(company.words & self._selects[verb], is_reflexive)


_NO_HABIT = Habit()


def selectable(branch: Branch) -> str:
    """Return the lemma of a function word that may be its governor's complement, or nothing."""
    use = branch.use
    is_so = use and not use.shape.meaning.frames and branch.category != "NP"
    return use.lemma.lower() if use and is_so else ""


def _verb(use: Use) -> str:
    particle = use.shape.particle
    return particle + use.lemma.lower().removeprefix(particle)


def _company_of(shape: Shape) -> _Company:
    functions = {branch.functions[0] for branch in shape.branches}
    has_object = OBJECT in functions or "passive-participle" in shape.meaning.word_features
    words = frozenset(filter(None, map(selectable, shape.branches)))
    return _Company(has_object, REFLEXIVE in functions, words)
