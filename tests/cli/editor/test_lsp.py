"""The language server as a process, driven by pygls's own client."""

import asyncio
import sys

import pytest
from lsprotocol import types as lsp
from pygls.lsp.client import LanguageClient

from pgdsl.io.locations import STDLIB

PATIENCE = 60
NOUNS = "# Birds of the night.\nN -> { uil [3]  nachtegaal [1] }\n"
FRAMES = """\
feature case = nom | acc, default nom

# A verb with an object.
frame transitive: S {
  HD   anchor v
  DOBJ NP [acc]
}
"""


class Editor:
    """Opens files and asks about the place that ``‸`` marks in their text."""

    def __init__(self):
        self.run = asyncio.new_event_loop().run_until_complete
        self.client = LanguageClient("test", "1")
        self.published = asyncio.Queue()
        self.versions = {}

        @self.client.feature(lsp.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)
        def receive(params):
            self.published.put_nowait(params)

        self.run(self.client.start_io(sys.executable, "-m", "pgdsl", "lsp"))
        self.ask("initialize", lsp.InitializeParams(lsp.ClientCapabilities()))
        self.tell("initialized", lsp.InitializedParams())

    def ask(self, method, params):
        request = getattr(self.client, f"{method}_async")(params)
        return self.run(asyncio.wait_for(request, PATIENCE))

    def tell(self, method, params):
        async def send():
            getattr(self.client, method)(params)

        self.run(send())

    def type(self, path, marked):
        """Make *marked* the unsaved text of *path*, and return the document and the position."""
        uri, text = path if isinstance(path, str) else path.as_uri(), marked.replace("‸", "")
        version = self.versions[uri] = self.versions.get(uri, 0) + 1
        if version == 1:
            opened = lsp.TextDocumentItem(uri, "pg", version, text)
            self.tell("text_document_did_open", lsp.DidOpenTextDocumentParams(opened))
        else:
            document = lsp.VersionedTextDocumentIdentifier(version, uri)
            changes = [lsp.TextDocumentContentChangeWholeDocument(text)]
            self.tell(
                "text_document_did_change", lsp.DidChangeTextDocumentParams(document, changes)
            )
        *above, line = marked.partition("‸")[0].split("\n")
        column = len(line.encode("utf-16-le")) // 2
        return lsp.TextDocumentIdentifier(uri), lsp.Position(len(above), column)

    def diagnostics(self, path):
        """Wait for the next diagnostics of the latest text of *path*."""
        uri = path.as_uri()
        while True:
            params = self.run(asyncio.wait_for(self.published.get(), PATIENCE))
            if (params.uri, params.version) == (uri, self.versions[uri]):
                return list(params.diagnostics)

    def definitions(self, path, marked):
        found = self.ask("text_document_definition", lsp.DefinitionParams(*self.type(path, marked)))
        return [(place.uri.rpartition("/")[2], str(place.range)) for place in found]

    def hover(self, path, marked):
        found = self.ask("text_document_hover", lsp.HoverParams(*self.type(path, marked)))
        return found and found.contents.value

    def completions(self, path, marked):
        found = self.ask("text_document_completion", lsp.CompletionParams(*self.type(path, marked)))
        return {item.label: str(item.text_edit.range) for item in found}

    def close_all(self):
        for uri in self.versions:
            closed = lsp.DidCloseTextDocumentParams(lsp.TextDocumentIdentifier(uri))
            self.tell("text_document_did_close", closed)
        self.versions.clear()

    def quit(self):
        self.ask("shutdown", None)
        self.tell("exit", None)
        self.run(self.client.stop())


@pytest.fixture(scope="module")
def running():
    editor = Editor()
    yield editor
    editor.quit()


@pytest.fixture
def editor(running, tmp_path):
    (tmp_path / "nouns.pg").write_text(NOUNS, encoding="utf-8")
    (tmp_path / "frames.pg").write_text(FRAMES, encoding="utf-8")
    yield running
    running.close_all()


@pytest.fixture
def main(tmp_path):
    return tmp_path / "my grammar.pg"


def test_diagnostics_follow_the_typing(editor, main):
    editor.type(main, "%start S\r\nS -> '🦉' 'e\u0301' Np\r\nNP 'uil'")
    misspelt, arrow = editor.diagnostics(main)
    assert (str(misspelt.range), misspelt.message) == (
        "1:15-1:17",
        "Np has no rules\ndid you mean NP?",
    )
    assert (str(arrow.range), arrow.severity) == ("2:0-2:2", lsp.DiagnosticSeverity.Error)
    editor.type(main, "%start S\nS -> NP\nNP -> 'uil'")
    assert editor.diagnostics(main) == []


def test_unsaved_modules_count_and_their_errors_show_at_the_use_line(editor, main):
    nouns = main.with_name("nouns.pg")
    editor.type(main, "%start S\nuse nouns\nS -> N V\nV -> 'roept'")
    assert editor.diagnostics(main) == []
    editor.type(nouns, "N -> 'uil' [0.5]")
    assert [str(found.range) for found in editor.diagnostics(nouns)] == ["0:5-0:16"]
    (found,) = editor.diagnostics(main)
    assert (str(found.range), found.related_information[0].location.uri) == (
        "1:4-1:9",
        nouns.as_uri(),
    )


def test_a_module_is_checked_within_the_grammar_that_uses_it(editor, main):
    main.write_text("%start S\nuse nouns\nS -> N\nAdj -> 'grijze'", encoding="utf-8")
    editor.type(main.with_name("nouns.pg"), "N -> Adj N | 'uil'")
    assert editor.diagnostics(main.with_name("nouns.pg")) == []


def test_words_added_to_a_bundled_grammar_are_checked_against_it(editor, main):
    editor.type(main, "use german-core\nword Eule: nuon [fem]")
    (found,) = editor.diagnostics(main)
    assert (str(found.range), found.message.endswith("did you mean noun?")) == ("1:11-1:15", True)
    editor.type(main, "use german-core\nword Eule: noun [fem]")
    assert editor.diagnostics(main) == []


def test_the_standard_library_is_checked_within_a_bundled_grammar(editor):
    for path in (STDLIB / "clauses.pg", STDLIB / "features.pg"):
        editor.type(path, path.read_text(encoding="utf-8"))
        assert editor.diagnostics(path) == []


def test_definition_across_modules(editor, main):
    assert editor.definitions(main, "use nouns\nS -> 'de' N‸") == [("nouns.pg", "1:0-1:1")]
    assert editor.definitions(main, "use no‸uns\nS -> N") == [("nouns.pg", "0:0-0:0")]
    assert editor.definitions(main, "use frames\nword zien: ‸transitive") == [
        ("frames.pg", "3:6-3:16")
    ]
    assert editor.definitions(main, "use frames\nroot [case=n‸om]") == [("frames.pg", "0:15-0:18")]
    assert editor.definitions(main, "S -> 'a'  # S‸") == []
    assert editor.definitions("untitled:new", "S -> ‸A\nA -> 'a'") == [("untitled:new", "1:0-1:1")]


def test_hover_shows_normalised_weights_and_declarations(editor, main):
    assert editor.hover(main, "use nouns\nS -> ‸N") == (
        "N has 2 rules.\n\n```pg\nN -> 'uil'        [0.750]\nN -> 'nachtegaal' [0.250]\n```"
    )
    assert "# Birds of the night." in editor.hover(main, "use nouns‸\nS -> N")
    assert "capitals" in editor.hover(main, "%ca‸se lower\nS ->")
    frame = FRAMES.partition("\n\n")[2]
    assert editor.hover(main, "use frames\nword zien: transi‸tive") == (
        f"transitive is a frame.\n\n```pg\n{frame}```"
    )
    assert editor.hover(main, "S -> 'a' ‸ 'b'") is None


def test_hover_keeps_words_as_text(editor, main):
    assert editor.hover(main, "S -> '<b>‸```'") == (
        "'\\<b\\>\\`\\`\\`' is in 1 rule.\n\n````pg\nS -> '<b>```' [1.00]\n````"
    )


def test_completion_depends_on_the_place(editor, main):
    assert editor.completions(main, "use nouns\nS -> 'de' X‸") == {
        "N": "1:10-1:11",
        "S": "1:10-1:11",
    }
    assert {"nouns", "frames"} < set(editor.completions(main, "use ‸"))
    assert set(editor.completions(main, "%case ‸")) == {"auto", "keep", "lower"}
    assert {"%start", "frame", "use"} < set(editor.completions(main, "use frames\nroot [nom]\n‸"))
    assert set(editor.completions(main, "use frames\nword zien: ‸")) == {"transitive"}
    unfinished = "use frames\nextend transitive {\n  IOBJ NP [a‸\n}"
    assert set(editor.completions(main, unfinished)) == {"case", "nom", "acc"}
    assert {"place", "DOBJ"} < set(editor.completions(main, "use frames\nlinearizer S {\n  ‸\n}"))
    assert editor.completions(main, "S -> 'a'  # ‸") == {}


@pytest.mark.parametrize(
    ("text", "edits"),
    [
        ("S->A\r\nA->'🦉'", [("0:0-1:7", "S -> A\r\nA -> '🦉'\r\n")]),
        ("S -> 'a'\n", []),
        ("S  'a'", []),
    ],
)
def test_formatting(editor, main, text, edits):
    params = lsp.DocumentFormattingParams(
        editor.type(main, text)[0], lsp.FormattingOptions(2, True)
    )
    found = editor.ask("text_document_formatting", params)
    assert [(str(edit.range), edit.new_text) for edit in found] == edits


def test_without_the_extra_the_command_says_what_to_install(cli, monkeypatch):
    monkeypatch.setattr("pgdsl.cli.commands.lsp.find_spec", lambda name: None)
    status, _, err = cli("lsp")
    assert (status, "pgdsl[lsp]" in err) == (1, True)
