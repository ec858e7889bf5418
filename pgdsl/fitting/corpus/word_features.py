"""The features that a ``word`` line states beyond gender: an auxiliary, a place, who or which."""

from collections import Counter
from collections.abc import Iterable, Mapping

from pgdsl.fitting.corpus.valency import Usage
from pgdsl.frames.features import FeatureSpace
from pgdsl.frames.lexicon.paradigms import Table

#: A value other than the one that a paradigm assumes needs this many votes.
_LEAST_AGAINST_ASSUMED = 2
#: A second value, as in *heeft gelopen* and *is gelopen*, needs these votes and this share.
_LEAST_FOR_SECOND = 3
_SHARE_FOR_SECOND = 0.15
#: A feature that a paradigm leaves open is settled by this many votes, if this share agree.
_LEAST_TO_SETTLE = 20
_SHARE_TO_SETTLE = 0.97
#: A noun is known by this many pronouns, if this share of them agree.
_LEAST_PRONOUNS = 3
_SHARE_OF_PRONOUNS = 0.8


def assumable_features(
    table: Table, written: str, tagged: Iterable[Mapping[int, int]], space: FeatureSpace
) -> list[int]:
    """Return the features for which *table* assumes a value, for each line that the word needs.

    The first of *tagged* that has any votes decides. There is no line if a needed value has none.
    """
    lines, tagged = [space.anything], list(tagged)
    for name in dict.fromkeys(n for _, f in table.assumptions for n in _names(f, space)):
        field = space.fields[name]
        matching = ((p, f) for p, f in table.assumptions if p.search(written) and field & ~f)
        pattern, assumed = next(matching, (None, 0))
        if pattern and pattern.pattern:
            continue  # The paradigm knows this word.
        assumed &= field
        is_needed = any(d.name == name and d.pattern.search(written) for d in table.demands)
        votes = next(filter(None, (_votes(each, field) for each in tagged)), Counter[int]())
        value, count = votes.most_common(1)[0] if votes else (0, 0)
        if is_needed and not value:
            return []
        if not assumed:
            is_settled = count >= max(_LEAST_TO_SETTLE, _SHARE_TO_SETTLE * votes.total())
            values = [value if is_settled else field]
        else:
            least = max(_LEAST_FOR_SECOND, _SHARE_FOR_SECOND * votes.total())
            values = [each for each, n in sorted(votes.items()) if n >= least or each == value]
            if not is_needed and (values == [assumed] or count < _LEAST_AGAINST_ASSUMED):
                values = [field]
        lines = [features & (each | ~field) for features in lines for each in values]
    return lines


def features_from_pronouns(shown: Mapping[int, int], space: FeatureSpace) -> int:
    """Return the features of a noun, given how often pronouns have *shown* each set of them."""
    least = max(_LEAST_PRONOUNS, _SHARE_OF_PRONOUNS * sum(shown.values()))
    return next((features for features, count in shown.items() if count >= least), space.anything)


def selections(usage: Usage, frame: str) -> list[int]:
    """Return the features of each line that the word has in *frame*: one for each preposition."""
    counts = usage.selected[frame]
    least = min(_LEAST_PRONOUNS, max(counts.values(), default=0))
    return sorted(features for features, count in counts.items() if count >= least)


def _names(features: int, space: FeatureSpace) -> list[str]:
    return space.names_of(space.narrowed(features))


def _votes(tagged: Mapping[int, int], field: int) -> Counter[int]:
    votes: Counter[int] = Counter()
    for features, count in tagged.items():
        if (features & field).bit_count() == 1:
            votes[features & field] += count
    return votes
