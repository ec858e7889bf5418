"""Ways in which a plausible linearizer goes wrong."""

import pytest

from pgdsl import GrammarError, LinearizationError, Model

LONG_QUESTION = (
    "denken[interrogative](SUBJ: du, CMP: reparieren(SUBJ: er, DOBJ: Auto(DET: welcher)))"
)


def sentences(model, mobile):
    return set(dict(model.orders(mobile).all()))


def under_glauben(clause):
    return f"glauben(SUBJ: ich, CMP: {clause})"


def test_the_matrix_waits_for_a_lower_clause(german):
    speaker = german.speak(LONG_QUESTION)

    assert speaker.arrive("HD") + speaker.arrive("SUBJ") == []
    assert speaker.awaited == ("CMP.DOBJ",)
    assert speaker.arrive("Auto") == ["welches", "Auto", "denkst", "du", "dass"]


def test_a_constituent_after_its_last_slot_is_an_error_that_names_both(german):
    speaker = german.speak("anrufen(SUBJ: er, DOBJ: Maria)")
    speaker.arrive_all()

    with pytest.raises(LinearizationError, match=r"heute \(MOD\) comes too late.* M4 of anrufen"):
        speaker.add("MOD", "heute")
    assert speaker.finish() == "er ruft Maria an"


def test_a_constituent_can_be_added_while_a_slot_is_open_for_it(german):
    speaker = german.speak("anrufen(SUBJ: er, DOBJ: Maria)")
    assert speaker.arrive("SUBJ") + speaker.arrive("HD") == ["er", "ruft"]

    assert speaker.arrive(speaker.add("MOD", "heute")) == ["heute"]
    assert speaker.arrive("DOBJ") == ["Maria", "an"]


def test_no_slot_is_skipped_while_its_filler_is_on_its_way(german):
    speaker = german.speak("zeigen[interrogative](SUBJ: er, IOBJ: Maria, DOBJ: es)")

    assert speaker.arrive("HD") == ["zeigt"]
    assert speaker.cursors()[-1].slot == "M2"
    assert [speaker.arrive(each) for each in ("DOBJ", "SUBJ", "IOBJ")] == [
        ["es"],
        ["er"],
        ["Maria"],
    ]


@pytest.fixture(scope="module")
def with_lassen():
    return Model.from_text(
        "use german-core\nframe causative: modal { DOBJ NP [acc] }\n"
        "word lassen (lässt, ließ, gelassen): causative"
    )


def test_two_verbs_fill_three_places_from_one_queue(with_lassen):
    mobile = under_glauben("lassen(SUBJ: er, DOBJ: Maria, CMP: kaufen(DOBJ: es))")

    assert len(sentences(with_lassen, mobile)) == 6
    said = with_lassen.generate(mobile, arrival="CMP.CMP.DOBJ, CMP.SUBJ, Maria")
    assert said == "ich glaube dass es er Maria kaufen lässt"


def test_a_fourth_argument_has_no_slot(with_lassen):
    mobile = under_glauben("lassen(SUBJ: er, DOBJ: Maria, CMP: zeigen(IOBJ: du, DOBJ: es))")

    with pytest.raises(LinearizationError, match="has no slot: others have taken M2, M3, M4"):
        with_lassen.orders(mobile)


def test_an_argument_that_misses_the_shared_slots_falls_to_its_own_clause(german):
    mobile = under_glauben("versuchen(SUBJ: er, CMP: zeigen(IOBJ: Maria, DOBJ: es))")

    assert "ich glaube dass er es versucht Maria zu zeigen" in sentences(german, mobile)


def test_a_complement_arrives_before_it_is_complete(german):
    speaker = german.speak(under_glauben("haben(SUBJ: er, CMP: kaufen(DOBJ: es))"))
    for address in ("SUBJ", "HD", "CMP.SUBJ"):
        speaker.arrive(address)

    assert speaker.arrive("DOBJ") == ["es"]
    with pytest.raises(LinearizationError, match=r"M6 of kaufen is still waiting for CMP\.CMP\.HD"):
        speaker.finish()


SHARING = """
    template clause: S {{ HD anchor v; SUBJ? NP }}
    frame plain: clause
    frame governor: clause {{ CMP S }}
    frame name: NP {{ HD anchor n }}
    word laughs: plain
    word says: governor
    word Kim: name
    topology S = F1 | M1 M2 | B1
    linearizer S {{
      F1 -> M1 place {own} SUBJ or CMP
      M1 -> M2 place SUBJ or CMP
      M2 -> B1 place own HD!
      B1 -> end place CMP
      send only: CMP to {slot} sharing {area}
    }}
"""


@pytest.mark.parametrize(("slot", "area"), [("M1", "F1..M1"), ("F1", "F1"), ("B1", "F1, B1")])
def test_a_clause_cannot_be_sent_to_a_slot_that_it_shares(slot, area):
    with pytest.raises(GrammarError, match=f"sent to {slot} cannot share {slot}"):
        Model.from_text(SHARING.format(own="own", slot=slot, area=area)).orders("laughs")


@pytest.mark.parametrize(("own", "said"), [("own", "says Kim laughs"), ("", "Kim says laughs")])
def test_own_keeps_a_lower_branch_out_of_a_shared_slot(own, said):
    model = Model.from_text(SHARING.format(own=own, slot="B1", area="F1"))

    assert sentences(model, "says(CMP: laughs(SUBJ: Kim))") == {said}


def test_a_lower_head_or_subject_never_takes_the_front_of_a_german_clause(german):
    assert sentences(german, "wollen(SUBJ: er, CMP: lachen)") == {"er will lachen"}
    said = german.generate(under_glauben("lachen(SUBJ: du)"), arrival="CMP.SUBJ, CMP.HD")
    assert said == "ich glaube dass du lachst"


def test_the_subject_leaves_the_forefield_to_an_announced_topic(german):
    speaker = german.speak("kaufen(SUBJ: er, DOBJ: Wagen[+TOP](DET: der))")

    assert speaker.arrive("SUBJ") + speaker.arrive("HD") == []
    assert speaker.arrive("DOBJ") == ["den", "Wagen", "kauft", "er"]


@pytest.mark.parametrize(
    ("mobile", "message"),
    [
        ("kaufen[interrogative](SUBJ: wer, DOBJ: was)", "others have taken F1"),
        ("kaufen(SUBJ: er[+TOP], DOBJ: es[+TOP])", "others have taken F1"),
        ("fragen[interrogative](SUBJ: du, CMP: kaufen(SUBJ: wer, DOBJ: was))", "have taken F1"),
        ("fragen(SUBJ: du, CMP: kaufen(SUBJ: er, DOBJ: es[+TOP]))", r"no arc in reach takes \+TOP"),
        ("kaufen(SUBJ: wer, DOBJ: es)", r"wer \(SUBJ\) has no slot: no arc in reach takes \+WH"),
    ],
)  # fmt: skip
def test_an_operator_without_a_forefield_fails(german, mobile, message):
    with pytest.raises(LinearizationError, match=message):
        german.orders(mobile)


def test_a_cluster_shares_its_right_edge_too(german):
    mobile = "fragen(SUBJ: Maria, CMP: haben(SUBJ: er, CMP: glauben(CMP: lachen(SUBJ: du))))"

    assert sentences(german, mobile) == {"Maria fragt ob er geglaubt hat dass du lachst"}


def test_derivations_of_one_string_are_added_up(german):
    """A third of the choices put the clause in M5; in B2, its four widths make no difference."""
    orders = german.orders(under_glauben("versuchen(SUBJ: er, CMP: lachen)"))

    assert dict(orders.all()) == pytest.approx(
        {
            "ich glaube dass er versucht zu lachen": 2 / 3,
            "ich glaube dass er zu lachen versucht": 1 / 3,
        }
    )
    assert orders.count() == (2, True)


def test_failed_choices_are_renormalised_away(models):
    """Of a finite clause with that and one without, only the second can lose its subject."""
    orders = models["english-core"].orders("long-question")

    assert orders.all() == [("who do you think buys the car", 1)]


def test_items_that_never_compete_are_not_permuted(german):
    """The subject in F1 takes no part, so the objects are left with their own 0.5."""
    orders = german.orders("zeigen(SUBJ: Maria, IOBJ: Vater(DET: der), DOBJ: Wagen(DET: der))")

    assert [each.probability for each in orders.all()] == pytest.approx([0.5, 0.5])
