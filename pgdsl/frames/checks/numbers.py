"""Checks that every weight and every arrival statement is about something in the grammar."""

from collections.abc import Collection, Iterator, Mapping

from pgdsl.frames.checks.findings import Findings, suggest_among
from pgdsl.frames.features import FeatureSpace
from pgdsl.frames.inheritance import CategoryOutline, Lineage
from pgdsl.frames.lexicon.words import Lexicon
from pgdsl.frames.slots.automata import area_name
from pgdsl.grammar.diagnostics import Diagnostic, Severity, label
from pgdsl.grammar.features import Restriction, place_of, source_of
from pgdsl.grammar.frames import Branch, Quantity, Role
from pgdsl.grammar.orders import ArrivalTime, Kind, OrderModel, PairStatement
from pgdsl.grammar.production import Production, Weighed, Weight, WeightKey
from pgdsl.grammar.topologies import Send
from pgdsl.prose import counted


def kinds_in(model: OrderModel) -> Iterator[Kind]:
    return (kind for statement in model.statements for kind in kinds_of(statement))


def kinds_of(statement: PairStatement | ArrivalTime) -> tuple[Kind, ...]:
    if isinstance(statement, ArrivalTime):
        return (statement.kind,)
    return statement.first, statement.second


def check_order_model(
    model: OrderModel,
    outlines: Mapping[str, CategoryOutline],
    space: FeatureSpace,
    findings: Findings,
) -> None:
    functions = dict.fromkeys(name for outline in outlines.values() for name in outline.functions)
    for statement in model.statements:
        for kind in kinds_of(statement):
            if kind.label and kind.label not in functions:
                title = f"there is no function called {kind.label}"
                findings.add(title, label(statement.span), suggest_among(kind.label, functions))
            space.resolve([Restriction((value,)) for value in sorted(kind.values)], findings)
        named = [kind.label for kind in kinds_of(statement) if kind.label in functions]
        if named and not any(set(named) <= set(each.functions) for each in outlines.values()):
            title = f"{' and '.join(named)} are branches of different categories, and never compete"
            sisters = next(
                each.functions for each in outlines.values() if named[0] in each.functions
            )
            findings.add(title, label(statement.span), suggest_among(named[1], sisters))


def check_weights(
    production: Production,
    lineages: Mapping[str, Lineage],
    lexicon: Lexicon,
    decisive: Mapping[str, int],
    space: FeatureSpace,
    findings: Findings,
) -> dict[Weight, str]:
    """Return the defaults and fitted weights that are about nothing, each with what it lacks.

    The grammar may have changed since those were made. For any other weight that is an error.
    """
    lenient, orphans = production.default_sources | production.fitted_sources, {}
    for weight in production.weights:
        key = weight.key
        if key.kind is Weighed.WORD and not key.function:
            if key.name in lexicon.lemmas and key.scope in lexicon.frames_of(key.name):
                continue
        elif not _is_well_formed(weight, lineages, findings):
            continue
        lacks = Findings() if source_of(key.name) in lenient else findings
        if key.function and not _check_function(key, lineages, lexicon, space, lacks):
            pass
        elif key.kind is Weighed.FRAME:
            frames = [name for name, lineage in lineages.items() if not lineage.is_template]
            lacks.knows(key.name, frames, "frame")
            _knows(key.scope, (), "scope for a frame", lacks)
        elif key.kind is Weighed.WORD:
            if lacks.knows(key.name, lexicon.lemmas, "word"):
                _knows(key.scope, lexicon.frames_of(key.name), f"frame of {key.name}", lacks)
        elif key.kind is Weighed.SEND:
            _check_send(weight, production, lacks)
        elif not key.function and _knows(key.scope, lineages, "frame", lacks):
            if key.kind is Weighed.VALUE:
                scoped = [lineages[key.scope].category] if key.scope else decisive
                _check_value(key.name, [decisive[each] for each in scoped], space, lacks)
            else:
                _check_branch(key, lineages, lacks)
        if lacks and lacks is not findings:
            orphans[weight] = lacks.titles[0]
    return orphans


def warn_of_orphans(orphans: Mapping[Weight, str], production: Production) -> Iterator[Diagnostic]:
    """Say that some fitted weights are left out. A default that nothing needs is no matter."""
    if fitted := [w for w in orphans if source_of(w.key.name) in production.fitted_sources]:
        yield Diagnostic(
            f"{counted(len(fitted), 'weight is', 'weights are')} about nothing, and left out",
            label(place_of(fitted[0].key.name), orphans[fitted[0]]),
            "if the grammar has changed since these weights were fitted, fit them again.",
            Severity.WARNING,
        )


def _is_well_formed(weight: Weight, lineages: Mapping[str, Lineage], findings: Findings) -> bool:
    key = weight.key
    has_parts = key.kind in (Weighed.BRANCH, Weighed.SEND)
    if key.detail and not has_parts:
        findings.blame(key.detail, f"a {key.kind} has no parts", f"remove /{key.detail}.")
    elif key.function and (has_parts or (key.kind is Weighed.VALUE and key.scope)):
        what = "a value in a frame" if key.kind is Weighed.VALUE else f"a {key.kind}"
        hint = "as goes with a frame, a word, or a value with no in."
        findings.blame(key.function, f"{what} cannot be weighed by function", hint)
    elif key.kind is Weighed.BRANCH and not key.detail and _is_too_large(weight, lineages):
        hint = "it is the probability of the branch, and for a repeated one it must be below 1."
        findings.blame(key.name, f"the weight of {key.name} is too large", hint)
    else:
        return True
    return False


def _is_too_large(weight: Weight, lineages: Mapping[str, Lineage]) -> bool:
    named = (each for each in _branches(weight.key, lineages) if each.function == weight.key.name)
    return weight.value >= 1 and any(weight.value > 1 or b.quantity is Quantity.ANY for b in named)


def _knows(name: str | None, known: Collection[str], what: str, findings: Findings) -> bool:
    return name is None or findings.knows(name, known, what)


def _check_function(
    key: WeightKey,
    lineages: Mapping[str, Lineage],
    lexicon: Lexicon,
    space: FeatureSpace,
    findings: Findings,
) -> bool:
    """Say whether a weight with ``as`` is about something that can have that function."""
    function = key.function or ""
    branches = [b for each in lineages.values() for b in each.branches if b.role is Role.PHRASE]
    if not findings.knows(function, dict.fromkeys(b.function for b in branches), "phrase function"):
        return False
    feet = {foot.name for b in branches if b.function == function for foot in b.feet}
    frame = lineages.get((key.name if key.kind is Weighed.FRAME else key.scope) or "")
    frames = [frame] if frame else []
    if key.kind is Weighed.WORD and not key.scope:
        frames = [lineages[name] for name in lexicon.frames_of(key.name)]
    if frames and not any(each.category in feet for each in frames):
        maker = frame.names[0] if frame else key.name
        title = f"{maker} makes {frames[0].category}, which is never {function}"
        findings.blame(function, title, f"{function} takes {' or '.join(sorted(feet))}.")
    if key.kind is Weighed.VALUE:
        space.feature_of(Restriction((key.name,)), findings)
    return True


def _check_value(value: str, decisive: list[int], space: FeatureSpace, findings: Findings) -> None:
    bits = sum(bit for bit, name in space.values.items() if name == value)
    is_known = findings.knows(value, dict.fromkeys(space.values.values()), "value")
    if is_known and not any(bits & fields for fields in decisive):
        feature = space.names_of(bits)[0]
        title = f"no when or arc depends on {feature} here, so {value} cannot be weighed"
        findings.blame(value, title, "weigh the frames or the words that have it.")


def _check_send(weight: Weight, production: Production, findings: Findings) -> None:
    key = weight.key
    linearizers = {each.category: each.lines for each in production.linearizers}
    if _knows(key.scope, linearizers, "linearizer", findings):
        lines = (line for c, each in linearizers.items() if key.scope in (None, c) for line in each)
        sends = {line.name: line for line in lines if isinstance(line, Send)}
        if findings.knows(key.name, sends, "send line"):
            areas = [area_name(area) for area in sends[key.name].areas]
            _knows(key.detail, areas, f"shared area of {key.name}", findings)


def _branches(key: WeightKey, lineages: Mapping[str, Lineage]) -> list[Branch]:
    """Return the branches in the scope of *key* that a weight of its form can be about."""
    heirs = (each for each in lineages.values() if key.scope is None or key.scope in each.names)
    branches = (branch for lineage in heirs for branch in lineage.branches)
    return [branch for branch in branches if key.detail or branch.quantity is not Quantity.ONE]


def _check_branch(key: WeightKey, lineages: Mapping[str, Lineage], findings: Findings) -> None:
    branches = _branches(key, lineages)
    what = "branch" if key.detail else "optional or repeated branch"
    if findings.knows(key.name, dict.fromkeys(each.function for each in branches), what):
        feet = (foot.name for each in branches if each.function == key.name for foot in each.feet)
        _knows(key.detail, dict.fromkeys(feet), f"category under {key.name}", findings)
