"""Checked frames are kept between runs, and never outlive a change."""

import pytest

import pgdsl
from pgdsl.frames.cache import find_frames

MOBILE = "kaufen(SUBJ: er, DOBJ: Kiefer(DET: der))"


@pytest.fixture
def grammar(tmp_path, monkeypatch):
    monkeypatch.setenv("PGDSL_CACHE", str(tmp_path / "cache"))
    (tmp_path / "words.pg").write_text("word Kiefer: noun [masc]")
    (tmp_path / "mine.pg").write_text('use german-core\nuse "words.pg"')
    assert pgdsl.load(tmp_path / "mine.pg").generate(MOBILE) == "er kauft den Kiefer"
    return tmp_path / "mine.pg"


def test_stored_frames_give_what_new_ones_give(grammar):
    new = pgdsl.Model.from_text("use german-core\nword Kiefer: noun [masc]")
    assert find_frames(grammar)

    stored = pgdsl.load(grammar)

    assert stored.orders("example-4").all() == new.orders("example-4").all()
    assert stored.analyser.compiled.source == new.analyser.compiled.source


def test_a_change_to_a_module_is_seen_by_a_new_model_and_not_by_an_old_one(grammar):
    old = pgdsl.load(grammar)
    old.generate(MOBILE)

    grammar.with_name("words.pg").write_text("word Kiefer: noun [fem]")

    assert pgdsl.load(grammar).generate(MOBILE) == "er kauft die Kiefer"
    assert "word Kiefer: noun [masc]" in [source.text for source in old.loaded.sources]


def test_a_damaged_entry_is_a_miss(grammar):
    [entry] = (grammar.parent / "cache" / "frames").iterdir()
    entry.write_bytes(entry.read_bytes()[:-1])

    assert pgdsl.load(grammar).generate(MOBILE) == "er kauft den Kiefer"
