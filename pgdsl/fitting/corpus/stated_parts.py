"""A table of principal parts that hold whatever the text seems to show."""

from collections.abc import Iterator, Mapping, Sequence

from pgdsl.errors import InputError
from pgdsl.fitting.corpus.principal_parts import Parts
from pgdsl.frames.lexicon.paradigms import Table
from pgdsl.io.files import StrPath
from pgdsl.io.locations import GRAMMARS
from pgdsl.io.tables import read_table

_FOLDER = GRAMMARS / "data" / "principal-parts"

#: For each row, its lemma and the forms in its other cells, by the names of their columns.
StatedParts = Sequence[tuple[str, Mapping[str, str]]]


def read_stated_parts(name_or_path: StrPath, paradigms: Sequence[Table]) -> StatedParts:
    """Return the rows of a bundled table or a file. Its columns name parts of the *paradigms*."""
    bundled = {path.stem: path for path in _FOLDER.glob("*.tsv")}
    table = read_table(bundled.get(str(name_or_path), name_or_path))
    table.require("lemma")
    names = sorted({name for paradigm in paradigms for name in paradigm.parameters[1:]})
    columns = {name: table.texts(name) for name in names if table.find(name)}
    if not columns:
        hint = f"name its columns after the principal parts: {', '.join(names)}."
        raise InputError(f"{table.name} has no column of forms", hint)
    return [
        (lemma, {name: cells[row] for name, cells in columns.items() if cells[row]})
        for row, lemma in enumerate(table.texts("lemma"))
    ]


def parts_in(paradigm: Table, rows: StatedParts) -> Iterator[tuple[str, Parts]]:
    """Yield the lemma and the parts of each row all of whose forms *paradigm* has."""
    names = paradigm.parameters[1:]
    for lemma, forms in rows:
        if lemma and forms and forms.keys() <= set(names):
            count = max(map(names.index, forms)) + 1
            yield lemma, tuple(forms.get(name) for name in names[:count])
