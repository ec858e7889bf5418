"""The weights that make a difference in a grammar with frames, whether or not it writes them."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import reduce
from operator import or_
from typing import NamedTuple

from pgdsl.frames.compiled import CompiledProduction
from pgdsl.frames.inheritance import Lineage
from pgdsl.frames.slots.automata import area_name
from pgdsl.grammar.frames import FIRST_CONJUNCT, LAST_CONJUNCT, Quantity, Role
from pgdsl.grammar.production import Weighed, WeightKey

_CONJUNCTS = FIRST_CONJUNCT, LAST_CONJUNCT


class Choice(NamedTuple):
    """Weights that compete, with their present *values*, against each other and a *rest*.

    The rest is the absence of a branch, or the hand-written rules of a category with frames.
    """

    name: str
    keys: tuple[WeightKey, ...]
    values: tuple[float, ...]
    rest: float
    is_probability: bool
    is_written: bool


def list_choices(compiled: CompiledProduction, with_rules: Collection[str] = ()) -> list[Choice]:
    """Return the choices of *compiled*. Writing all their keys overrides every weight in use."""
    found: dict[tuple[WeightKey, ...], Choice] = {}
    written = compiled.weights.written
    for name, options, scopes in _choices(compiled):
        # With its place in a file of defaults, a name would make its weight a default too.
        keys = tuple(WeightKey(kind, str(own), *rest) for kind, own, *rest in options)
        is_probability = keys[0].kind is Weighed.BRANCH and keys[0].detail is None
        meets_rules = keys[0].kind is Weighed.FRAME and name in with_rules
        if keys not in found and (len(keys) > 1 or is_probability or meets_rules):
            values = tuple(compiled.weights.find(k.kind, k.name, scopes, k.detail) for k in keys)
            rest = 1 - values[0] if is_probability else float(meets_rules)
            is_written = any(
                WeightKey(key.kind, key.name, key.detail, scope) in written
                for key in keys
                for scope in (*scopes, None)
            )
            found[keys] = Choice(name, keys, values, rest, is_probability, is_written)
    return list(found.values())


def list_factors(compiled: CompiledProduction) -> list[Choice]:
    """Return the weights by function: those of marks and frames, and any others that are written.

    Each function's are relative to a rest of 1, which is the weight of all that they leave out.
    """
    space, frames = compiled.space, compiled.frames.values()
    keys: dict[tuple[Weighed, str], dict[WeightKey, None]] = defaultdict(dict)
    variants = (variant for frame in frames for variant in frame.variants)
    for segment in dict.fromkeys(s for each in variants for s in each.phrase_segments.values()):
        function = segment.function
        for foot, features, _ in segment.options:
            roots = {
                (frame.name, space.marks_of(variant.features))
                for frame in frames
                for variant in (frame.variants if frame.category == foot else ())
                if space.is_possible(variant.features & features)
            }
            names, marks = ({root[place] for root in roots} for place in (0, 1))
            # Each function that weighs frames copies their rules, and clauses have very many.
            is_clause = foot in compiled.automata and compiled.automata[foot].shares_slots
            is_weighed = len(names) > 1 and not (is_clause and function in _CONJUNCTS)
            for name in sorted(map(str, names)) if is_weighed else ():
                keys[Weighed.FRAME, function][WeightKey(Weighed.FRAME, name, function=function)] = (
                    None
                )
            borne = reduce(or_, (mark for _, mark in roots), 0)
            for name in space.values_of(borne) if len(marks) > 1 else ():
                keys[Weighed.VALUE, function][WeightKey(Weighed.VALUE, name, function=function)] = (
                    None
                )
    written = compiled.weights.written
    for key in (key for key in written if key.function):
        keys[key.kind, key.function or ""][key] = None
    return [
        Choice(function, tuple(own), tuple(written.get(key, 1.0) for key in own), 1.0, False, True)
        for (_, function), own in keys.items()
    ]


_Option = tuple[Weighed, str, str | None, str | None]
#: A choice's name, its options, and the scopes in which their weights are looked up.
_Listed = tuple[str, list[_Option], tuple[str, ...]]


def _choices(compiled: CompiledProduction) -> Iterator[_Listed]:
    frames, words = defaultdict(list), defaultdict(list)
    for name, frame in compiled.frames.items():
        frames[frame.category].append(name)
    for lemma in compiled.lexicon.lemmas:
        for name in dict.fromkeys(compiled.lexicon.frames_of(lemma)):
            words[name].append(lemma)
    for category, names in frames.items():
        yield category, [(Weighed.FRAME, name, None, None) for name in names], ()
    for name, lemmas in words.items():
        yield name, [(Weighed.WORD, lemma, None, name) for lemma in lemmas], (name,)
    shares = [k for k in compiled.weights.written if k.kind is not Weighed.WORD and not k.function]
    for name in compiled.frames:
        yield from _frame_choices(compiled, compiled.lineages[name], shares)
    for category, automaton in compiled.automata.items():
        sends: dict[str | None, list[_Option]] = defaultdict(list)
        for send in (route.send for route in automaton.routes):
            sends[send.pattern.function].append((Weighed.SEND, send.name, None, category))
            if areas := [(Weighed.SEND, send.name, area_name(a), category) for a in send.areas]:
                yield f"{send.name} (its widths)", list(areas), (category,)
        yield from ((str(function), each, (category,)) for function, each in sends.items())


def _frame_choices(
    compiled: CompiledProduction, lineage: Lineage, shares: list[WeightKey]
) -> Iterator[_Listed]:
    def scope(kind: Weighed, names: list[str], widest: str, of_feet: bool = False) -> str:
        """Frames share a weight unless the grammar gives one of them its own."""
        keys = (key for key in shares if bool(key.detail) == of_feet)
        written = {key.scope for key in keys if key.kind is kind and key.name in names}
        return next(name for name in lineage.names if name in written or name == widest)

    for branch in lineage.branches:
        function = branch.function
        # The last of the frame's bases that has the branch is where it was declared.
        bases = (compiled.lineages[name] for name in reversed(lineage.names))
        home = next(base.names[0] for base in bases if branch in base.branches)
        home, shared = (scope(Weighed.BRANCH, [function], home, each) for each in (False, True))
        if branch.quantity is not Quantity.ONE:
            yield function, [(Weighed.BRANCH, function, None, home)], lineage.names
        feet = dict.fromkeys(foot.name for foot in branch.feet)
        if branch.role is Role.PHRASE and len(feet) > 1:
            options: list[_Option] = [(Weighed.BRANCH, function, foot, shared) for foot in feet]
            yield function, options, lineage.names
    space, decisive = compiled.space, compiled.decisive[lineage.category]
    for feature in space.names_of(decisive):
        values = space.values_of(space.fields[feature])
        home = scope(Weighed.VALUE, values, lineage.names[-1])
        variants = compiled.frames[lineage.names[0]].variants
        if len({variant.features & space.fields[feature] for variant in variants}) > 1:
            yield feature, [(Weighed.VALUE, value, None, home) for value in values], lineage.names
