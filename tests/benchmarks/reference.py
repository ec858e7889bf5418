"""The treebank grammars and sentences that several benchmarks run on."""

import sys
from pathlib import Path

import pgdsl

SHARED = Path(__file__).resolve().parents[3] / "shared"
NAMES = ("dutch", "english", "english-parent")


def load_reference(name):
    """Return a reference grammar's model and its 500 sentences."""
    folder = SHARED / "reference"
    if not folder.is_dir():
        sys.exit("this benchmark needs the reference grammars in ../shared/reference")
    lines = (folder / f"{name}.txt").read_text("utf-8").splitlines()
    return pgdsl.load(folder / f"{name}.pcfg"), [line.split() for line in lines]


def word_count(sentences):
    return sum(map(len, sentences))
