"""The examples in the README and the docs do what they show.

A page's ``console`` and ``pycon`` blocks run in a folder of their own. It holds each block that has
a ``title``, and each file of docs/data that the page links to.
"""

import doctest
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import pgdsl

ROOT = Path(__file__).resolve().parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
BLOCK = re.compile(r'^```(\w+)(?: title="([^"]+)")?\n(.*?)^```$', re.MULTILINE | re.DOTALL)
NUMBER = re.compile(r"-?\d+\.(\d+)")


def same_word(shown, printed):
    """A number need only agree to the digits that the page shows."""
    number = NUMBER.fullmatch(shown)
    try:
        return shown == printed or abs(float(shown) - float(printed)) <= 0.51 / 10 ** len(number[1])
    except (TypeError, ValueError):
        return False


def same_lines(shown, printed):
    """A line ``...`` stands for any lines."""
    if not shown:
        return not printed
    if shown[0] == ["..."]:
        return any(same_lines(shown[1:], printed[skip:]) for skip in range(len(printed) + 1))
    return (
        bool(printed)
        and len(shown[0]) == len(printed[0])
        and all(map(same_word, shown[0], printed[0]))
        and same_lines(shown[1:], printed[1:])
    )


def words_by_line(text):
    return [line.split() for line in text.splitlines() if line.strip()]


def run_console_block(block):
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    environment = os.environ | {"PATH": path, "PYTHONPATH": str(ROOT)}
    for command, shown in re.findall(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", block, re.M):
        done = subprocess.run(command, shell=True, capture_output=True, text=True, env=environment)
        assert done.returncode == 0, f"$ {command}\n{done.stderr}"
        # Where the results go to a file, a page may show the command's messages.
        printed = done.stdout or (done.stderr if shown.strip() else "")
        assert same_lines(words_by_line(shown), words_by_line(printed)), f"$ {command}\n{printed}"


def linked_paths(page):
    prose = BLOCK.sub("", page.read_text("utf-8"))
    targets = re.findall(r"\]\((?!https?:)([^)#\s]+)(?:#[^)]*)?\)", prose)
    return [(page.parent / target).resolve() for target in targets]


def page_name(page):
    return page.relative_to(ROOT).with_suffix("").as_posix().removeprefix("docs/")


def has_examples(page):
    return any(kind in ("console", "pycon") for kind, *_ in BLOCK.findall(page.read_text("utf-8")))


@pytest.mark.parametrize("page", [*filter(has_examples, PAGES)], ids=page_name)
def test_examples_give_what_they_show(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for path in linked_paths(page):
        if path.parent == ROOT / "docs" / "data":
            shutil.copy(path, tmp_path)
    names = {}
    for kind, title, block in BLOCK.findall(page.read_text("utf-8")):
        if title:
            Path(title).write_text(block, "utf-8")
        elif kind == "console":
            run_console_block(block)
        elif kind == "pycon":
            example = doctest.DocTestParser().get_doctest(block, names, page.name, None, 0)
            runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS)
            assert not runner.run(example, clear_globs=False).failed
            names = example.globs


@pytest.mark.parametrize("page", PAGES, ids=page_name)
def test_links_lead_somewhere(page):
    assert [path for path in linked_paths(page) if not path.exists()] == []


def test_the_citation_names_this_release():
    assert f"\nversion: {pgdsl.__version__}\n" in (ROOT / "CITATION.cff").read_text("utf-8")
