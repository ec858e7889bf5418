"""What docs/explanation/architecture.md promises of the package as a whole."""

from graphlib import TopologicalSorter
from pathlib import Path

import grimp

from pgdsl.scoring.measures.catalogue import MEASURES

DOCS = Path(__file__).parents[1] / "docs"


def imports():
    graph = grimp.build_graph("pgdsl", cache_dir=None)
    return {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}


def test_no_modules_import_each_other_in_a_circle():
    """Imports inside functions count, and so do those for type checking."""
    TopologicalSorter(imports()).prepare()


def test_runs_stimuli_and_studies_know_no_kind_of_model():
    users = ("pgdsl.scoring.runs", "pgdsl.scoring.stimuli", "pgdsl.studies")
    kinds = ("pgdsl.parsing.engine", "pgdsl.pcfg", "pgdsl.mobiles", "pgdsl.scoring.models.")
    found = {
        (module, imported)
        for module, named in imports().items()
        for imported in named - {"pgdsl.scoring.models.protocol"}
        if module.startswith(users) and imported.startswith(kinds)
    }
    assert not found


def test_the_docs_have_each_measure_as_its_record_describes_it():
    pages = "".join(page.read_text("utf-8") for page in DOCS.rglob("*.md"))
    rows = [f"| `{m.name}` | {m.help.rstrip('.')} | {m.combine} |" for m in MEASURES.values()]
    assert [row for row in rows if row not in pages] == []
