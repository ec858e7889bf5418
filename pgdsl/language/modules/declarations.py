"""The Performance Grammar statements of all modules, to one value."""

from collections import defaultdict
from collections.abc import Collection, Hashable, Iterator, Sequence
from typing import Any, get_args

import attrs

from pgdsl.grammar.diagnostics import Diagnostic, GrammarError, Label, Source, Span, label
from pgdsl.grammar.features import place_of
from pgdsl.grammar.orders import OrderModel, PairStatement, PrecedenceModel, override
from pgdsl.grammar.production import Production, Weight
from pgdsl.language.format.declaration_printer import print_value
from pgdsl.language.modules.module import Declaration, read_module
from pgdsl.language.modules.redeclared_features import reconcile_features
from pgdsl.language.modules.shared_values import name_features

#: The field of `Production` that lists the values of each class.
_FIELDS = {
    kind: field.name for field in attrs.fields(Production) for kind in get_args(field.type)[:1]
}
_ADDING_UP = ("word", "extend", "fuse")


def merge_declarations(
    modules: Sequence[Sequence[Declaration]],
    errors: list[Diagnostic],
    defaults: Collection[Source] = (),
) -> Production | None:
    """Return what *modules* declare, adding any *errors*. A later module overrides an earlier.

    The weights of the files *defaults* count as earlier than all others.
    """
    listed: dict[str, dict[Hashable, Any]] = defaultdict(dict)
    single: dict[str, Any] = {"orders": PrecedenceModel()}
    for module in modules:
        errors += _repeats([each for declaration in module for each in _claims(declaration)])
        # A linearizer replaces an earlier one along with all that was added to it.
        anew = {each.value.category for each in module if each.keyword == "linearizer"}
        added = listed["linearizer_extensions"].items()
        listed["linearizer_extensions"] = {k: v for k, v in added if v.category not in anew}
        for keyword, value, span in module:
            if keyword == "root":
                single["root"] = value
            elif keyword == "limit":
                single["limits"] = value.over(single.get("limits", value))
            elif keyword in _ADDING_UP:
                listed[_FIELDS[type(value)]][id(span)] = value
            elif keyword == "linearizer":
                is_new = value.category not in listed["linearizers"]
                listed["linearizers"][value.category] = attrs.evolve(value, replaces=not is_new)
            elif keyword not in ("arrival", "weights"):
                listed[_FIELDS[type(value)]][_name_of(value)] = value
        if arrivals := [each for each in module if each.keyword == "arrival"]:
            single["orders"] = override(single["orders"], _combine(arrivals, errors))
    for module in sorted(filter(None, modules), key=lambda own: own[0].span.source not in defaults):
        own = {w.key: w for each in module if each.keyword == "weights" for w in each.value}
        listed["weights"] = _not_replaced(listed["weights"], own) | own
    fields: dict[str, Any] = {name: tuple(values.values()) for name, values in listed.items()}
    if not any(modules):
        return None
    features = [each.value for module in modules for each in module if each.keyword == "feature"]
    sources = [module[0].span.source for module in modules if module]
    production = reconcile_features(Production(**fields, **single), features, sources)
    return name_features(production, features, sources)


def read_declarations(source: Source, keyword: str) -> Production | None:
    """Return the statements of one file that begin with *keyword*, not checked any further."""
    module = read_module(source)
    errors = [found for found in module.diagnostics if found.severity == "error"]
    chosen = [each for each in module.declarations if each.keyword == keyword]
    production = merge_declarations([chosen], errors)
    if errors:
        raise GrammarError(errors)
    return production


def read_order_model(source: Source) -> OrderModel:
    """Return the ``arrival`` statements of one file, not checked against any features."""
    if production := read_declarations(source, "arrival"):
        return production.orders
    hint = "an example: arrival constraints { SUBJ before _ }"
    raise GrammarError([Diagnostic(f"{source.name} has no arrival statement", hint=hint)])


def _name_of(value: Any) -> str:
    """A declaration's name is its first field."""
    return getattr(value, attrs.fields(type(value))[0].name)  # type: ignore[no-any-return]


def _claims(declaration: Declaration) -> Iterator[tuple[Hashable, str, Span | None]]:
    """Yield a key, a title and a place for each thing that a module may declare only once."""
    keyword, value, _ = declaration
    if keyword in ("root", "limit"):
        yield keyword, keyword, declaration.keyword_span
    elif keyword == "weights":
        yield from ((each.key, print_value(each.key), place_of(each.key.name)) for each in value)
    elif keyword == "arrival":
        for each in value.statements:
            kinds = (each.first, each.second) if isinstance(each, PairStatement) else (each.kind,)
            title = f"the arrival of {' and '.join(map(str, kinds))}"
            yield (type(value).__name__, frozenset(kinds)), title, each.span
    elif keyword not in _ADDING_UP:
        title = f"{keyword.replace('template', 'frame')} {_name_of(value)}"
        yield title, title, place_of(_name_of(value))


def _repeats(claims: Sequence[tuple[Hashable, str, Span | None]]) -> Iterator[Diagnostic]:
    places: dict[Hashable, Span | None] = {}
    for key, title, place in claims:
        if key in places:
            labels = label(place, "again here") + label(places[key], "first here")
            hint = "keep one. Only a module that uses this one can override it."
            yield Diagnostic(f"{title} is declared twice", labels, hint)
        places[key] = place


def _combine(blocks: Sequence[Declaration], errors: list[Diagnostic]) -> Any:
    model = type(blocks[0].value)
    for other in (each for each in blocks if type(each.value) is not model):
        hint = "keep one of arrival, arrival constraints and arrival times."
        labels = (Label(other.keyword_span),)
        errors.append(Diagnostic("this module has two order models", labels, hint))
    return model(tuple(s for b in blocks if type(b.value) is model for s in b.value.statements))


def _not_replaced(earlier: dict[Any, Weight], later: dict[Any, Weight]) -> dict[Any, Weight]:
    """Drop what a *later* weight without a scope covers, since a scoped one would hide it."""
    names = {key.name for key in later if key.scope is None}
    return {
        key: weight
        for key, weight in earlier.items()
        if key.scope is None or key.name not in names or attrs.evolve(key, scope=None) not in later
    }
