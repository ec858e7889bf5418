"""Each verb keeps its own particle, though the frames are ordered once for all particles."""

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import pgdsl
from tests.oracles.derivations import sentence_weights
from tests.pcfg.from_frames.test_agreement import check_against_listing, probabilities
from tests.strategies.frames import finite_grammars

MORE_VERBS = """
    word up+lie, in+lie, up+run: low
    word in+mix, up+mow: mid
    word to+tip, up+tap: top
    weights { word uplie [3]; word inmix [5] }
"""


@settings(max_examples=settings().max_examples // 4)
@given(
    text=finite_grammars(),
    verbs=st.sampled_from(["top uplie", "totip uprun", "uptap inmix uplie", "top upmow inlie"]),
)
def test_verbs_of_a_cluster_have_their_own_particles_and_no_others(text, verbs):
    model, lemmas = pgdsl.Model.from_text(text + MORE_VERBS), [*verbs.split(), "it", "it"]
    assume(check_against_listing(model, lemmas))

    sentences = sentence_weights(model.grammar, lemmas, use_all=True)
    # No verb of these has the particle to.
    wrong = [each.replace("up", "to") for each in sentences if "up" in each]
    assert not any(probabilities(model, wrong))


def test_more_particles_add_few_rules():
    def rule_count(particles):
        lines = "".join(
            f"\nword {each}+rufen (ruft, rief, gerufen): transitive" for each in particles
        )
        report = pgdsl.Model.from_text(f"use german-core\nlimit 2 verbs{lines}").compile()
        return int(report["rules"].split()[0].replace(",", ""))

    assert rule_count(["ab", "auf", "aus", "zu", "her", "hin"]) == pytest.approx(
        rule_count([]), 0.5
    )
