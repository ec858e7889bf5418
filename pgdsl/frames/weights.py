"""The weights that a grammar writes down, and the equal shares that stand in for the rest."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property

from pgdsl.frames.inheritance import Lineage
from pgdsl.grammar.features import source_of
from pgdsl.grammar.production import Production, Weighed, Weight, WeightKey

#: An optional branch is as likely as not, and so is one more of a repeated branch.
EVEN_CHANCE = 0.5


class Weights:
    """Finds the weight that applies. `written` is what the grammar states."""

    def __init__(self, weights: Iterable[Weight]) -> None:
        # Plain tuples, since a lexicon has so many that they should be quick to store and load.
        self._values = {_plain(weight.key): weight.value for weight in weights}
        self._by_function = {(key[0], key[-1]) for key in self._values if key[-1]}

    @cached_property
    def written(self) -> dict[WeightKey, float]:
        return {WeightKey(*key): value for key, value in self._values.items()}

    def find(
        self,
        kind: Weighed,
        name: str,
        scopes: Sequence[str] = (),
        detail: str | None = None,
        function: str | None = None,
    ) -> float:
        """Return the weight from the first of *scopes* that has one, or else the unscoped one."""
        for scope in (*scopes, None):
            if (weight := self._values.get((kind, name, detail, scope, function))) is not None:
                return weight
        return EVEN_CHANCE if kind is Weighed.BRANCH and detail is None else 1.0

    def depend_on(self, kind: Weighed, function: str) -> bool:
        """Say whether any weight of this *kind* is written for phrases that have *function*."""
        return (kind, function) in self._by_function

    def factor(self, kind: Weighed, name: str, function: str, scopes: Sequence[str] = ()) -> float:
        """Return what a frame, word or value multiplies a phrase by that has *function*."""
        if not self.depend_on(kind, function):
            return 1.0
        return self.find(kind, name, scopes, function=function)


def _plain(key: WeightKey) -> tuple[Weighed, str, str | None, str | None, str | None]:
    return key.kind, str(key.name), key.detail, key.scope and str(key.scope), key.function


def weights_in_force(production: Production, lineages: Mapping[str, Lineage]) -> Iterator[Weight]:
    """Yield all weights but the defaults that a weight for a wider scope was written to replace."""
    defaults = production.default_sources
    own = {_plain(w.key) for w in production.weights if source_of(w.key.name) not in defaults}
    names = {name for _, name, *_ in own}
    for weight in production.weights:
        key = weight.key
        if (
            key.name in names
            and key.scope
            and key.scope in lineages
            and source_of(key.name) in defaults
        ):
            wider = (*lineages[key.scope].names[1:], None) if key.kind is not Weighed.WORD else ()
            if any((key.kind, key.name, key.detail, each, key.function) in own for each in wider):
                continue
        yield weight


def shares(weights: Sequence[float]) -> list[float]:
    """Return *weights* divided by their total."""
    total = sum(weights)
    return [weight / total if total else 0.0 for weight in weights]
