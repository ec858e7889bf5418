import re
import shutil
import subprocess
from html.parser import HTMLParser
from pathlib import Path
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st
from rich.cells import cell_len

import pgdsl
from pgdsl import Model, Tree

PICTURE = Path(__file__).resolve().parents[2] / "docs" / "images" / "german-automaton.svg"
MARKUP = ["<b>", '"', "[red]", "&lt;", "\\N", "$x$"]
AWKWARD = r"""
%start S
frame verb: S { HD anchor v; ARG* N; END '[red]' }
frame noun: N { HD anchor n }
word '<b>': verb
word '"', '&lt;', '\N', '$x$': noun
topology S = A B
linearizer S { A -> B place HD; B -> end place ARG* < END }
"""
MOBILE = r"""'<b>'(ARG: '"', ARG: '&lt;', ARG: '\N', ARG: '$x$')"""
PERFECT = "denken(SUBJ: du, CMP: haben(SUBJ: er, CMP: reparieren(DOBJ: Auto(DET: der))))"

labels = st.text("abW日", min_size=1, max_size=6)
trees = st.builds(
    Tree,
    labels,
    st.tuples(
        st.recursive(
            labels,
            lambda below: st.builds(
                Tree, labels, st.lists(below, min_size=1, max_size=4).map(tuple)
            ),
            max_leaves=12,
        )
    ),
)


@pytest.fixture(scope="module")
def german():
    return pgdsl.load("german-core")


def texts_in(svg):
    return [each.text or "" for each in ElementTree.fromstring(svg).iterfind("{*}text")]


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.text = set(), ""
        self.feed(html)

    def handle_starttag(self, tag, _):
        self.tags.add(tag)

    def handle_data(self, data):
        self.text += f" {data} "


def awkward_graphs():
    return [Model.from_text(AWKWARD).draw_mobile(MOBILE), Tree("S", tuple(MARKUP)).draw()]


def test_the_picture_in_the_docs_is_current(cli):
    """To renew it: pgdsl draw german-core automaton -o docs/images/german-automaton.svg"""
    assert cli("draw", "german-core", "automaton", "--format", "svg").out == PICTURE.read_text(
        "utf-8"
    )


@pytest.mark.parametrize("language", ["german-core", "dutch-core", "english-core"])
def test_an_automaton_shows_every_arc_and_no_boxes_overlap(language):
    model = pgdsl.load(language)
    drawing = model.draw_automaton()
    steps = [s for each in model.analyser.compiled.automata["S"].steps.values() for s in each]

    arcs = re.findall(r'^  "(\w+)" -> "(\w+)"', drawing.dot(), re.MULTILINE)
    assert sorted(arcs) == sorted((step.source, step.target) for step in steps)
    assert drawing.text(80).count("►") == len(steps)
    assert max(map(cell_len, drawing.text(80).splitlines())) <= 80
    rectangles = ElementTree.fromstring(drawing.svg()).iterfind("{*}rect[@stroke]")
    outlined = [each for each in rectangles if each.get("stroke") != "none"]
    boxes = [[float(each.get(name)) for name in ("x", "y", "width", "height")] for each in outlined]
    assert len(boxes) == len({step.source for step in steps}) + 1 + len(set(arcs))
    for number, (x, y, width, height) in enumerate(boxes):
        for left, top, wide, high in boxes[:number]:
            assert x + width < left or left + wide < x or y + height < top or top + high < y


def test_a_frame_has_what_it_inherits_and_a_lemma_brings_its_particle(german):
    assert {"SUBJ", "DOBJ", "[acc]", "dass", "◇"} <= {
        *texts_in(german.draw_frame("transitive").svg())
    }
    assert {"PRT", "an"} <= {*texts_in(german.draw_frame("anrufen").svg())}
    assert "PRT" not in texts_in(german.draw_frame("kaufen").svg())


@pytest.mark.parametrize("width", [100, 66, 60, 50])
def test_a_slot_table_fits_and_loses_no_word(german, width):
    text = german.draw_slots(PERFECT).text(width)

    assert max(map(cell_len, text.splitlines()[:-1])) <= width
    assert {"du", "denkst", "dass", "er", "↑das", "Auto", "repariert", "hat"} <= {
        *text.replace("│", " ").split()
    }


def test_a_small_tree_is_drawn_downwards_and_a_wide_one_as_an_outline():
    drawing = Tree(
        "S", (Tree("NP", ("Kees",)), Tree("VP", (Tree("V", ("zag",)), Tree("E"))))
    ).draw()

    assert [line.split() for line in drawing.text().splitlines()][::2] == [
        ["S"],
        ["NP", "VP"],
        ["Kees", "V", "E"],
        ["zag", "ε"],
    ]
    assert drawing.text(8).splitlines() == ["S", "├ NP ─ Kees", "└ VP", "  ├ V ─ zag", "  └ E ─ ε"]


@given(trees)
def test_each_level_of_a_tree_is_a_line_with_its_labels_apart(tree):
    lines, level = tree.draw().text(1000).splitlines()[::2], [tree]

    for line in lines:
        assert line.split() == [getattr(node, "label", node) for node in level]
        level = [child for node in level for child in getattr(node, "children", ())]
    assert not level


def test_no_tree_is_too_deep():
    tree = Tree("S", ("a",))
    for _ in range(3000):
        tree = Tree("S", (tree,))

    assert texts_in(tree._repr_svg_()).count("S") == tree.draw().text().count("S") == 3001


def test_markup_stays_text_in_svg_and_dot():
    for drawing in awkward_graphs():
        assert set(MARKUP) <= set(texts_in(drawing.svg()))
        assert set(MARKUP) <= set(drawing.text().split())
        labels = re.findall(r'label="((?:[^"\\]|\\.)*)", fontcolor', drawing.dot())
        assert {"<b>", '\\"', "[red]", "&amp;lt;", "\\\\N"} <= set(labels)


@pytest.mark.skipif(not shutil.which("dot"), reason="needs Graphviz")
def test_graphviz_reads_markup_back_as_text():
    for drawing in awkward_graphs():
        done = subprocess.run(["dot", "-Tsvg"], input=drawing.dot().encode(), capture_output=True)
        texts = ElementTree.fromstring(done.stdout).iterfind(".//{*}text")
        assert set(MARKUP) <= {each.text for each in texts}


def test_control_characters_are_spelt_out():
    drawing = Tree("S", ("\x1b[31m", "a\nb")).draw()

    assert texts_in(drawing.svg()) == ["S", "\\x1b[31m", "a\\nb"]
    assert "\x1b" not in drawing.text()


def test_results_show_themselves_in_a_notebook_with_markup_as_text():
    model = Model.from_text(AWKWARD)
    speaker = model.speak(MOBILE)
    speaker.arrive_all()
    orders = model.orders(MOBILE)
    refusal = model.why_not(MOBILE, " ".join(reversed(orders.best().split())))

    for result in (orders, orders.slots(), speaker, model.trace_production(MOBILE), refusal):
        page = Page(result._repr_html_())
        assert "b" not in page.tags
        assert set(MARKUP) <= set(page.text.split())
        assert set(MARKUP) <= set(repr(result).split())


def test_a_file_takes_its_format_from_its_name(cli, tmp_path):
    assert cli("draw", "coordination", "tree", "Piet lachte.", "-o", tmp_path / "t.svg").status == 0
    assert cli("draw", "german-core", "mobile", "example-4", "-o", tmp_path / "m.dot").status == 0

    assert {"Sentence", "Piet", "lachte"} <= set(texts_in((tmp_path / "t.svg").read_text("utf-8")))
    assert (tmp_path / "m.dot").read_text("utf-8").startswith("graph ")


@pytest.mark.parametrize(
    ("arguments", "status", "complaint"),
    [
        (["german-core", "automaton", "VP"], 1, "no linearizer of VP"),
        (["german-core", "frame", "transitiv"], 1, "did you mean transitive?"),
        (["german-core", "slots", "example-4", "--format", "dot"], 1, "DOT cannot hold"),
        (["coordination", "automaton"], 1, "only weighted rules"),
        (["coordination", "tree", "lachte Piet"], 1, "no tree"),
        (["german-core", "frame"], 2, "which one"),
        (["german-core", "automaton", "-o", "a.png"], 2, ".svg"),
    ],
)
def test_a_mistake_gets_a_message(cli, arguments, status, complaint):
    done = cli("draw", *arguments)

    assert (done.status, done.out) == (status, "")
    assert complaint in done.err
