"""No command and no call replaces a file that would then be lost."""

import os
import pkgutil
import resource
import subprocess
import sys
import zipfile
from importlib import import_module
from pathlib import Path

import click
import pytest

import pgdsl
from pgdsl import InputError
from pgdsl.cli import commands
from pgdsl.cli.options import OUTPUT_FILE

TREES = "(S (N owl) (V hoots))\n(S (N owls) (V hoot))\n(S (N owl) (V sleeps))\n"
HAND = "%start S\nS -> 'owl' 'hoots'\n"


@pytest.fixture(autouse=True)
def study(tmp_path, monkeypatch, cli):
    monkeypatch.chdir(tmp_path)
    Path("tb").mkdir()
    files = {"tb/train.mrg": TREES, "tb/dev.mrg": TREES, "hand.pg": HAND, "top.pg": "use base\n"}
    for name, text in (files | {"words.txt": "raven\n", "text.txt": "owl hoots\n"}).items():
        Path(name).write_text(text)
    assert cli("induce", "tb", "-o", "base.pg").status == 0


def contents():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("induce tb --hold-out dev* --held-out-trees tb/dev.mrg", "which is an input"),
        ("induce tb --hold-out dev* --held-out-trees link.mrg", "which is an input"),
        ("induce tb --hold-out dev* --held-out-trees hand.pg", "not written by pgdsl"),
        ("induce tb --hold-out dev* --held-out-trees new.pg -o new.pg", "replace another"),
        ("induce tb -o hand.pg", "not written by pgdsl"),
        ("extend top.pg --words words.txt -o base.pg", "which is an input"),
        ("extend base.pg --words words.txt -o hand.pg", "not written by pgdsl"),
        ("export hand.pg -o base.pg", "not written by pgdsl export"),
        ("fit weights hand.pg text.txt -o base.pg", "not written by pgdsl fit weights"),
        ("run hand.pg text.txt -o tb/../text.txt", "which is an input"),
        ("analyse words.txt --plot items words.txt", "which is an input"),
        ("analyse words.txt --plot items a.png --plot profile a.png", "replace another"),
        ("fit order words.txt --plot words.txt", "which is an input"),
        ("fit reading-times words.txt text.txt --plot text.txt", "which is an input"),
        ("readings hand.pg text.txt -w 1 --plot text.txt", "which is an input"),
        ("fit weights top.pg tb -o new.pg --order hand.pg", "not written by pgdsl fit weights"),
    ],
)
def test_a_command_refuses_and_changes_nothing(cli, command, cause):
    os.link("tb/dev.mrg", "link.mrg")
    before = contents()
    done = cli(*command.split())
    assert done.status and cause in done.err
    assert contents() == before


@pytest.mark.parametrize(
    "command",
    [
        "induce tb -o base.pg",
        "run hand.pg text.txt -o out.tsv",
        "compile hand.pg -o out.pgc",
        "draw hand.pg tree owl|hoots -o out.svg",
        "fmt untidy.pg",
    ],
)
def test_a_write_protected_file_stays(cli, command):
    arguments = [word.replace("|", " ") for word in command.split()]
    path = Path(arguments[-1])
    path.write_text(path.read_text() if path.exists() else "S->'a'")
    path.chmod(0o444)
    before = contents()
    assert "is write-protected" in cli(*arguments).err
    assert contents() == before


@pytest.mark.parametrize("name", ["base.pg", "tb/g.pg", "g.pg.xz"])
def test_what_pgdsl_wrote_is_written_again(cli, name):
    assert [cli("induce", "tb", "-o", name).status for _ in range(2)] == [0, 0]


@pytest.mark.parametrize(
    "command",
    [
        "analyse items.csv --plot items a.svg --plot interaction b.svg -o a.tsv",
        "fit order kempen_harbusch_table1 --plot a.svg -o a.pg -o a.tsv",
    ],
)
def test_a_figure_is_drawn_again(cli, command):
    Path("items.csv").write_text("item,condition,surprisal\n1,a,1\n1,b,2\n2,a,1\n2,b,4\n")
    assert [cli(*command.split()).status for _ in range(2)] == [0, 0]


def test_every_option_that_takes_a_path_is_known_to_read_or_to_write():
    """One that writes, and lacks the type `OUTPUT_FILE`, would refuse its own earlier file."""
    reading = set()
    for module in pkgutil.iter_modules(commands.__path__):
        for option in import_module(f"{commands.__name__}.{module.name}").command.params:
            types = getattr(option.type, "types", [option.type])
            if any(isinstance(each, click.Path) and each is not OUTPUT_FILE for each in types):
                reading |= {flag for flag in option.opts if flag.startswith("--")}
    assert reading == {"--output", "--words", "--text"}


def test_a_grammar_from_standard_output_is_written_again(cli):
    Path("base.pg").write_text(cli("induce", "tb").out)
    assert cli("induce", "tb", "-o", "base.pg").status == 0


@pytest.mark.parametrize("edit", [lambda t: t + "N -> 'x' [1]\n", lambda t: t.replace("owl", "ow")])
def test_an_induced_grammar_that_was_edited_stays(cli, edit):
    Path("base.pg").write_text(edit(Path("base.pg").read_text()))
    assert "has been edited" in cli("induce", "tb", "-o", "base.pg").err


@pytest.mark.parametrize(
    "call",
    [
        lambda: pgdsl.induce("tb").save("hand.pg"),
        lambda: pgdsl.induce("tb").save("tb/dev.mrg"),
        lambda: pgdsl.write_grammar(pgdsl.load("base.pg").grammar, "hand.pg"),
        lambda: pgdsl.load("top.pg").extend(words=["raven"]).save("base.pg"),
        lambda: pgdsl.load("hand.pg").fit_weights("text.txt").save("hand.pg"),
        lambda: pgdsl.load("hand.pg").fit_weights("text.txt").save("text.txt"),
        lambda: pgdsl.load("base.pg").export("hand.pg"),
    ],
)
def test_python_has_the_same_guard(call):
    before = contents()
    with pytest.raises(InputError, match=r"not written by|an input"):
        call()
    assert contents() == before


def test_fitted_weights_that_are_in_use_stay():
    pgdsl.load("hand.pg").fit_weights("text.txt").save("weights.pg")
    pgdsl.load("hand.pg").fit_weights("text.txt").save("weights.pg")
    Path("fitted.pg").write_text("use hand\nuse weights\n")
    with pytest.raises(InputError, match="an input"):
        pgdsl.load("fitted.pg").fit_weights("text.txt").save("weights.pg")


def start(command, file_size=resource.RLIM_INFINITY, **streams):
    return subprocess.run(
        [sys.executable, "-m", "pgdsl", *command.split()],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (file_size, file_size)),
        env=os.environ | {"PYTHONPATH": str(Path(pgdsl.__file__).parents[1])},
        stderr=subprocess.PIPE,
        text=True,
        **streams,
    )


def test_a_file_on_standard_input_is_an_input():
    with Path("text.txt").open() as text:
        assert "an input" in start("run hand.pg -o text.txt", stdin=text).stderr


@pytest.mark.parametrize("name", ["out.xlsx", "out.parquet"])
def test_a_full_disk_gives_one_line_and_leaves_the_older_file(cli, name):
    cli("run", "hand.pg", "text.txt", "-o", name)
    Path("text.txt").write_text("owl hoots\n" * 2000)
    before = contents()
    done = start(f"run hand.pg text.txt -o {name}", file_size=2000)
    assert (done.returncode, done.stderr.count("\n")) == (1, 1), done.stderr
    assert done.stderr.startswith(f"error: cannot write {name}")
    assert contents() == before


@pytest.mark.parametrize("unbuffered", ["", "1"])
@pytest.mark.parametrize("command", ["induce tb", "example coordination.pg", "fmt -", "--help"])
def test_a_full_disk_under_standard_output_gives_one_line(command, unbuffered, monkeypatch):
    monkeypatch.setenv("PYTHONUNBUFFERED", unbuffered)
    with Path("out.txt").open("w") as out:
        done = start(command, file_size=10, stdout=out, input=HAND)
    assert (done.returncode, done.stderr) == (
        1,
        "error: cannot write the results: File too large\n",
    )


def test_a_table_too_long_for_a_sheet_is_refused_before_any_parsing(cli, monkeypatch):
    monkeypatch.setattr("pgdsl.cli.output.xlsx.XLSX_ROWS", 4)
    Path("text.txt").write_text("owl hoots\n" * 2)
    before = contents()
    done = cli("run", "hand.pg", "text.txt", "-o", "out.xlsx")
    assert (done.status, "at most 4 rows\n" in done.err, contents()) == (1, True, before)
    assert cli("run", "hand.pg", "text.txt", "--by", "sentence", "-o", "out.xlsx").status == 0


def test_the_rows_of_a_stream_that_fit_in_a_sheet_are_kept(cli, monkeypatch):
    monkeypatch.setattr("pgdsl.cli.output.xlsx.XLSX_ROWS", 4)
    done = cli("run", "hand.pg", "-o", "out.xlsx", stdin="owl hoots\n" * 2)
    assert (done.status, "are in out.partial.xlsx" in done.err) == (1, True)
    sheet = zipfile.ZipFile("out.partial.xlsx").read("xl/worksheets/sheet1.xml")
    assert (sheet.count(b"<row "), Path("out.xlsx").exists()) == (4, False)
