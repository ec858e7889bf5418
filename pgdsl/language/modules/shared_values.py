"""What a value means when features of different modules both have it.

A module was written without knowing those after it, and a later one means its own feature. So a
value belongs to the feature that was given it last, up to the module in which it is written.
"""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import attrs

from pgdsl.grammar.diagnostics import Source
from pgdsl.grammar.features import Feature, Restriction, source_of
from pgdsl.grammar.production import Production


def name_features(
    production: Production, declarations: Sequence[Feature], sources: Sequence[Source]
) -> Production:
    """Return *production* with the feature stated wherever a value alone would not tell it."""
    ranks = {source: rank for rank, source in enumerate(sources)}

    def rank(name: str) -> int:
        source = source_of(name)
        return ranks.get(source, len(ranks)) if source else len(ranks)

    present = {(each.name, value) for each in production.features for value in each.values}
    #: For each value, its features, and the first module in which each has it.
    owners: dict[str, dict[str, int]] = defaultdict(dict)
    for feature in declarations:
        for value in (each for each in feature.values if (feature.name, each) in present):
            owners[value].setdefault(feature.name, rank(value))
    if all(len(set(each.values())) == 1 for each in owners.values()):
        return production

    def stated(restriction: Restriction) -> Restriction:
        first, *others = restriction.values
        known = {
            name: since
            for name, since in owners[first].items()
            if since <= rank(first) and all(name in owners[each] for each in others)
        }
        latest = [name for name, since in known.items() if since == max(known.values())]
        if restriction.feature or len(owners[first]) == 1 or len(latest) != 1:
            return restriction
        return attrs.evolve(restriction, feature=latest[0])

    def rewritten(value: Any) -> Any:
        if isinstance(value, Restriction):
            return stated(value)
        if type(value) is tuple:
            return tuple(map(rewritten, value))
        if not attrs.has(type(value)):
            return value
        fields = (field for field in attrs.fields(type(value)) if field.eq and field.init)
        return attrs.evolve(value, **{f.alias: rewritten(getattr(value, f.name)) for f in fields})

    named: Production = rewritten(attrs.evolve(production, weights=()))
    return attrs.evolve(named, weights=production.weights)
