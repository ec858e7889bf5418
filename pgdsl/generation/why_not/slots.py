"""Lets words arrive in the order of a string, and sees where the linearizers depart from it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import zip_longest

from pgdsl.generation.derivations.addresses import Constituent
from pgdsl.generation.derivations.dead_ends import LinearizationError
from pgdsl.generation.linearizer.events import Action, Event
from pgdsl.generation.orders.matching import Derivation
from pgdsl.generation.why_not.explanation import Fault, Obstacle
from pgdsl.generation.why_not.words import Wording
from pgdsl.grammar.orders import PrecedenceModel
from pgdsl.grammar.topologies import Join, Respelling
from pgdsl.language.format.declaration_printer import print_value

_WORDS_QUOTED = 4


def replays(wording: Wording, words: Sequence[str]) -> Iterator["Replay"]:
    """Yield a replay for each promising way to tell apart the words that are spelt alike."""
    pieces = [piece.text for piece in wording.pieces(words)]
    namesakes = defaultdict(list)
    for constituent, text in wording.texts.items():
        namesakes[text].append(constituent)
    pending: list[list[Constituent]] = [[]]
    while pending:
        fixed = pending.pop()
        unused = {text: (c for c in each if c not in fixed) for text, each in namesakes.items()}
        order = fixed + [next(unused[text]) for text in pieces[len(fixed) :]]
        yield (replay := Replay(wording, words, order))
        for place in range(len(fixed), min(replay.reach + 1, len(order))):
            others = (each for each in namesakes[pieces[place]] if each not in order[: place + 1])
            pending += ([*order[:place], other] for other in others)


class Replay:
    """One run with words arriving in *order*. The first *reach* of them come out in that order."""

    def __init__(self, wording: Wording, words: Sequence[str], order: list[Constituent]) -> None:
        self._wording = wording
        self._words = words
        self._order = order
        self._machine = wording.orders.start(Derivation(wording.decisions, (), tuple(words)))
        self._error: LinearizationError | None = None
        try:
            self._machine.arrive(self._machine.addresses.complete(order))
        except LinearizationError as error:
            self._error = error
        self._wanted = list(map(self._machine.addresses.path, order))
        self._said = [each for event in self._events(Action.SAY) for each in event.constituents]
        pairs = enumerate(zip_longest(self._wanted, self._said))
        self.reach = next((place for place, (one, other) in pairs if one != other), len(order))
        if self._error:
            self.reach = min([self.reach, *self._crowding_out()])

    def _crowding_out(self) -> Iterator[int]:
        """Yield the places of the words in a slot that is left without its obligatory filler."""
        cursor = self._machine.cursors()[-1]

        def is_there(events: Iterable[Event]) -> bool:
            return any((each.frame, each.slot) == (cursor.frame, cursor.slot) for each in events)

        if not is_there(self._events(Action.JUMP)):
            yield from (n for n, each in enumerate(self._said) if is_there(self._placings(each)))

    def _events(self, *actions: Action) -> Iterator[Event]:
        return (event for event in self._machine.events if event.action in actions)

    def blame(self) -> Fault:
        """Return what keeps the next word from coming next."""
        if self.reach == len(self._order) and not self._error:
            return self._blame_spelling() or self._blame_arrival()
        place = min(self.reach, len(self._order) - 1)
        position, text = self._wording.pieces(self._words)[place]
        node = self._order[place].node
        wanted = self._placings(self._wanted[place])
        said = self._placings(self._said[place]) if place < len(self._said) else []
        partings = [pair for pair in zip(wanted, said, strict=False) if pair[0] != pair[1]]
        if not partings:
            assert self._error
            reason = f'if "{text}" arrives here, {self._error.message}'
            return Fault(Obstacle.SLOT, position, reason, "", (self._error.hint or "",), node)

        late, early = partings[0]
        slot, first, second = f"{early.slot} of {early.lemma}", self._name(early), self._name(late)
        obstacle, lines = Obstacle.SLOT, [*self._lines(early), *self._lines(late)]
        if any(early in self._placings(each) for each in self._said[:place]):
            reason = f"{first} stands unbroken in {slot}, so {second} cannot come inside it"
        elif early.slot == late.slot:
            obstacle, reason = Obstacle.PRECEDENCE, f"{slot} sorts {first} before {second}"
        else:
            reason = f"{slot} takes {first}, but not {second}, which has to wait for {late.slot}"
        return Fault(obstacle, position, reason, early.slot, tuple(dict.fromkeys(lines)), node)

    def _placings(self, address: str) -> list[Event]:
        """Return the placing of each phrase in which a word is read out, the outermost first."""
        placed = {each.constituents[0]: each for each in self._events(Action.PLACE, Action.PROMOTE)}
        chain = []
        while address in placed:
            chain.append(placed[address])
            address = chain[-1].frame
        return chain[::-1]

    def _name(self, placing: Event) -> str:
        texts = dict(zip(self._wanted, map(self._wording.texts.get, self._order), strict=True))
        address = placing.constituents[0]
        within = (each for each in self._said if f"{each}.".startswith(f"{address}."))
        words = [str(texts[each]) for each in within if placing in self._placings(each)]
        shown = words[:_WORDS_QUOTED] + ["…"] * (len(words) > _WORDS_QUOTED)
        return f'"{" ".join(shown)}" ({address})' if words else address

    def _lines(self, placing: Event) -> Iterator[str]:
        """Yield the arc of a *placing*, and the ``send`` lines for a constituent like it."""
        entries = (each for each in self._events(Action.ENTER) if each.frame == placing.frame)
        yield from (each.text for each in entries if each.slot == placing.slot)
        for instance, constituents, items, _ in self._wording.decisions.values():
            routes = self._wording.compiled.automaton_of(instance.variant).routes
            for constituent, item in zip(constituents, items, strict=True):
                if self._machine.addresses.path(constituent) == placing.constituents[0]:
                    yield from (print_value(r.send) for r in routes if r.shape.accepts(item))

    def _blame_spelling(self) -> Fault | None:
        says = list(self._events(Action.SAY))
        for position, (word, event) in enumerate(zip(self._words, says, strict=False)):
            if word != event.text:
                lines = [
                    line
                    for linearizer in self._wording.compiled.source.linearizers
                    for line in linearizer.lines
                    if isinstance(line, Join | Respelling)
                ]
                respellings = [
                    line
                    for line in lines
                    if isinstance(line, Respelling)
                    and {line.word, line.spelling} == {word, event.text}
                ]
                joins = [line for line in lines if isinstance(line, Join)]
                reason = f'the order is right, but "{word}" is written "{event.text}" here'
                if len(event.text) < len(word) and not respellings:
                    reason = f'the order is right, but no join line makes "{word}" one word'
                shown = tuple(map(print_value, respellings or joins))
                fusions = self._wording.compiled.source.fusions
                if len(self._wording.spellings.get(event.text, ())) == 2 and not respellings:
                    fusing = (each for each in fusions if each.text in (None, event.text))
                    shown = tuple(map(print_value, fusing)) or shown
                return Fault(Obstacle.SPELLING, position, reason, lines=shown)
        return None

    def _blame_arrival(self) -> Fault:
        model = self._wording.compiled.orders
        lines = tuple(
            f"{each.first} before {each.second} [{each.probability}]"
            for each in (model.statements if isinstance(model, PrecedenceModel) else ())
            if each.probability in (0, 1)
        )
        nearest = self._wording.orders.best().split()
        pairs = enumerate(zip(self._words, nearest, strict=False))
        position = next((place for place, (one, other) in pairs if one != other), 0)
        reason = "the arcs allow this order, but the arrivals that give it have probability 0"
        return Fault(Obstacle.ARRIVAL, position, reason, lines=lines)
