"""A ``.pgc`` file is the same whoever compiles it and wherever, and tells neither."""

import json
import lzma
import os
import subprocess
import sys
import zipfile
import zlib
from pathlib import Path

import pytest

import pgdsl
from pgdsl.io.guard import sealed
from pgdsl.pcfg.storage.portable import version_of

ROOT = Path(pgdsl.__file__).parents[1]


def study(home, root, line_end="\n"):
    files = {
        "study/g.pg": root.format(home=home),
        "study/words/nouns.pg": "N -> 'owl' [3] | 'bat' [1]\n",
        "library/verbs.pg": "V -> 'hoots'\n",
        "other/verbs.pg": "V -> 'sleeps'\n",
    }
    for name, text in files.items():
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        (home / name).write_text(text, newline=line_end)
    return home / "study/g.pg"


def everything_in(path):
    with zipfile.ZipFile(path) as archive:
        texts = json.loads(zlib.decompress(archive.read("sources.json.z")))
    return path.read_bytes() + "".join(texts).encode()


RULES = "%start S\nuse words.nouns\nS -> N V\nLost -> 'x'\n"
ROOTS = {
    "bundled": RULES + "V -> 'hoots' | 'sleeps'\nuse std.features",
    "beside": 'use "../library/verbs.pg"\nuse "../other/verbs.pg"\n' + RULES,
    "absolute": 'use "{home}/library/verbs.pg"\nuse "{home}/other/verbs.pg"\n' + RULES,
    "comment": "# pgdsl induce {home}/tb '{home}/my trees/a.mrg'\nV -> 'hoots' | 'sleeps'\n"
    + RULES,
}


@pytest.mark.parametrize("root", ROOTS.values(), ids=list(ROOTS))
def test_two_people_get_the_same_file_with_no_path_in_it(tmp_path, monkeypatch, root):
    first, second = tmp_path / "first.pgc", tmp_path / "second.pgc"
    pgdsl.load(study(tmp_path / "user-one", root)).compile(first)
    monkeypatch.chdir(study(tmp_path / "deeper/user-two", root, "\r\n").parent)
    pgdsl.load("g.pg").compile(second)

    assert first.read_bytes() == second.read_bytes()
    for trace in ("user-", "library", "my trees", "../", str(ROOT), str(tmp_path)):
        assert trace.encode() not in everything_in(first)
    stored = pgdsl.load(first)
    assert stored.surprisal("bat sleeps")["surprisal"] == [2, 1]
    assert stored.grammar == pgdsl.load("g.pg").grammar
    assert [found.labels[0].span.text for found in stored.compiled.warnings] == ["'x'"]
    stored.compile(second)
    assert first.read_bytes() == second.read_bytes()


@pytest.mark.parametrize("root", [*ROOTS.values(), sealed("S -> 'a'\n")], ids=[*ROOTS, "sealed"])
def test_a_version_is_the_same_for_two_people_and_for_their_file(tmp_path, root):
    first = pgdsl.load(study(tmp_path / "user-one", root))
    second = pgdsl.load(study(tmp_path / "user-two", root, "\r\n"))
    first.compile(tmp_path / "g.pgc")
    stored = pgdsl.load(tmp_path / "g.pgc")
    assert first.version == second.version == stored.version
    # A later release rebuilds the tables from the stored sources.
    assert version_of(stored.compiled.sources) == first.version


def test_a_compressed_grammar_has_the_version_of_its_text(tmp_path):
    (tmp_path / "g.pg").write_bytes(b"S -> 'a'\n")
    (tmp_path / "g.pg.xz").write_bytes(lzma.compress(b"S -> 'a'\n"))
    assert pgdsl.load(tmp_path / "g.pg.xz").version == pgdsl.load(tmp_path / "g.pg").version


def test_credits_keep_their_addresses(tmp_path):
    credit = "# https://example.org/gum/ (a/b), 1/3 / 2/3\n"
    pgdsl.load(study(tmp_path, f"{credit}S -> 'a'")).compile(tmp_path / "g.pgc")
    assert credit.encode() in everything_in(tmp_path / "g.pgc")


def test_frames_compile_to_the_same_bytes_in_every_process(tmp_path):
    (tmp_path / "g.pg").write_text("use english-core\nlimit 1 verb, 1 modifier\n")
    for seed in "12":
        environment = {"PYTHONHASHSEED": seed, "PYTHONPATH": str(ROOT)}
        (tmp_path / seed).mkdir()
        (tmp_path / seed / "g.pg").write_bytes((tmp_path / "g.pg").read_bytes())
        command = [sys.executable, "-m", "pgdsl", "compile", f"{seed}/g.pg", "-o", f"{seed}.pgc"]
        subprocess.run(command, cwd=tmp_path, env=os.environ | environment, check=True)
    assert (tmp_path / "1.pgc").read_bytes() == (tmp_path / "2.pgc").read_bytes()
