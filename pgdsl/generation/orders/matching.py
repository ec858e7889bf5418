"""The probability of one sentence in a forest, and its best derivation."""

import re
import unicodedata
from collections.abc import Generator
from math import inf, log
from typing import NamedTuple

from pgdsl.frames.order_models.base import Order
from pgdsl.frames.slots.orderings import Shuffle
from pgdsl.generation.derivations.addresses import Constituent
from pgdsl.generation.derivations.forest import Alternative, Decision, Fork, log_sum
from pgdsl.generation.derivations.writing import Writer, has_note
from pgdsl.generation.orders.listing import SpeltForest, next_members
from pgdsl.grammar.orders import exchanges

_OUTER_MARKS = re.compile(r"^\W+|\W+$")


class Derivation(NamedTuple):
    """What is decided at each node of a mobile, and the order in which competitors arrive."""

    decisions: dict[int, Decision]
    ranking: tuple[Constituent, ...]
    #: The sentence, which shows whether words that may fuse did.
    words: tuple[str, ...] = ()


class _Taken(NamedTuple):
    """An alternative, the order of each of its shuffles, and what its forks took."""

    alternative: Alternative
    orders: tuple[Order, ...] = ()
    below: tuple["_Taken", ...] = ()


class _Match(NamedTuple):
    """The log probabilities of all ways to match some text, and of the *best* way."""

    total: float
    best: float
    taken: _Taken


#: A place in the text, and a word that is held back there since it may fuse with the next.
_Place = tuple[int, str]
#: Matches by the place at which they end.
_Ends = dict[_Place, _Match]
#: A search asks for a fork's matches from some place on by yielding them, so it never recurses.
_Search = Generator[tuple[Fork, _Place], _Ends, _Ends]


def as_spelt(sentence: str, known: set[str]) -> tuple[str, ...]:
    """Return the words of *sentence*, without capitals and punctuation that *known* ones lack."""
    typed = unicodedata.normalize("NFC", sentence).split()
    if known.issuperset(typed):
        return tuple(typed)
    by_folded_case = {word.casefold(): word for word in sorted(known)}
    bare = (word if word in known else _OUTER_MARKS.sub("", word) for word in typed)
    return tuple(w if w in known else by_folded_case.get(w.casefold(), w) for w in bare if w)


def match_sentence(
    spelt: SpeltForest, sentence: str, writer: Writer
) -> tuple[float, Derivation | None]:
    """Return the log probability of *sentence* over all its derivations, and the best of them."""
    text = "".join(f"{word} " for word in sentence.split())
    matcher = _Matcher(spelt, text, writer)
    known: dict[tuple[Fork, _Place], _Ends] = {}
    goal = spelt.forest.forks[-1], (0, "")
    stack = [(goal, matcher.search(*goal))]
    answer = None
    while stack:
        asked, search = stack[-1]
        try:
            wanted = next(search) if answer is None else search.send(answer)
        except StopIteration as finished:
            answer = known[asked] = finished.value
            stack.pop()
        else:
            answer = known.get(wanted)
            stack += [] if answer is not None else [(wanted, matcher.search(*wanted))]
    if match := matcher.write("", known[goal]).get((len(text), "")):
        return match.total, _derivation(match.taken)._replace(words=tuple(sentence.split()))
    return -inf, None


class _Matcher:
    def __init__(self, spelt: SpeltForest, text: str, writer: Writer) -> None:
        self._spelt = spelt
        self._writer = writer
        self._text = text

    def search(self, fork: Fork, start: _Place) -> _Search:
        found: _Ends = {}
        for alternative in fork.alternatives:
            weight = alternative.log_probability
            ends = {start: _Match(weight, weight, _Taken(alternative))}
            shuffles = {shuffle.start: shuffle for shuffle in alternative.shuffles}
            place = 0
            while ends and place < len(alternative.parts):
                if shuffle := shuffles.get(place):
                    ends = yield from self._shuffle(alternative, shuffle, ends)
                else:
                    ends = yield from self._part(alternative.parts[place], ends)
                place += len(shuffle.kinds) if shuffle else 1
            for end, match in ends.items():
                _add(found, end, match)
        return found

    def write(self, word: str, ends: _Ends) -> _Ends:
        """Return the matches that *word* continues."""
        longer: _Ends = {}
        for (start, held), match in ends.items():
            if word and not held and not has_note(word):
                if self._text.startswith(f"{word} ", start):
                    _add(longer, (start + len(word) + 1, ""), match)
                continue
            for written, still_held, probability, _ in self._writer.steps(held, word):
                text, weight = "".join(f"{each} " for each in written), log(probability)
                if self._text.startswith(text, start):
                    weighed = _Match(match.total + weight, match.best + weight, match.taken)
                    _add(longer, (start + len(text), still_held), weighed)
        return longer

    def _part(self, part: int | Fork, ends: _Ends) -> _Search:
        if isinstance(part, int):
            return self.write(self._spelt.words[part], ends)
        longer: _Ends = {}
        for start, (total, best, taken) in ends.items():
            for end, inner in (yield part, start).items():
                both = _Taken(taken.alternative, taken.orders, (*taken.below, inner.taken))
                _add(longer, end, _Match(total + inner.total, best + inner.best, both))
        return longer

    def _shuffle(self, alternative: Alternative, shuffle: Shuffle, ends: _Ends) -> _Search:
        twins = self._spelt.twins(alternative, shuffle)
        begun: dict[Order, _Ends] = {(): ends}
        for _ in twins:
            longer = {}
            for order, reached in begun.items():
                for member in next_members(twins, order):
                    part = alternative.parts[shuffle.start + member]
                    if further := (yield from self._part(part, reached)):
                        longer[(*order, member)] = further
            begun = longer
        found: _Ends = {}
        copies = log(exchanges(twins))
        for order, reached in begun.items():
            weight = shuffle.competition.log_probability(order)
            for end, (total, best, taken) in reached.items() if weight > -inf else ():
                ordered = taken._replace(orders=(*taken.orders, order))
                _add(found, end, _Match(total + weight + copies, best + weight, ordered))
        return found


def _add(matches: _Ends, end: _Place, match: _Match) -> None:
    if old := matches.get(end):
        better = match if match.best > old.best + 1e-9 else old
        match = better._replace(total=log_sum([old.total, match.total]))
    matches[end] = match


def _derivation(top: _Taken) -> Derivation:
    decisions: dict[int, Decision] = {}
    ranking: list[Constituent] = []
    pending = [top]
    while pending:
        alternative, orders, below = pending.pop()
        decisions.update((each.instance.node, each) for each in alternative.decisions)
        start = len(alternative.ranking) - sum(map(len, orders))
        ranking += alternative.ranking[:start]
        # The shuffles were matched from left to right, which need not be how they are listed.
        by_start = dict(
            zip(sorted(each.start for each in alternative.shuffles), orders, strict=True)
        )
        for order in (by_start[shuffle.start] for shuffle in alternative.shuffles):
            ranking += (alternative.ranking[start + member] for member in order)
            start += len(order)
        pending += reversed(below)
        pending += (_Taken(fork.alternatives[0]) for fork in alternative.respelt)
    return Derivation(decisions, tuple(ranking))
