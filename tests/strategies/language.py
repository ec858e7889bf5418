"""Grammars with awkward names, and the many ways in which people write the same rules."""

import re

from hypothesis import strategies as st

from pgdsl.grammar.grammar import Grammar, Judgement
from pgdsl.grammar.rules import Rule, Word, WordClass, WordList
from pgdsl.grammar.settings import LetterCase, Settings, Tokenisation
from pgdsl.grammar.unknown_words import UnknownWords

AWKWARD = ["use", "word", "accept", "as", "->", "``", "PRP$", "-LRB-", "a->b", "{", "#", "e\u0301"]
SIGNS = "ab1.'\"`\\#|,[]{}<>%-*@ \n\t\r\u0338\u00a0\u2028‘’“ü"

names = st.one_of(
    st.sampled_from(AWKWARD),
    st.text(SIGNS, min_size=1, max_size=5),
    st.text(st.characters(codec="utf-8"), min_size=1, max_size=4),
)


@st.composite
def weights(draw, size):
    """*size* weights of one kind that a category could have."""
    counts = draw(st.lists(st.integers(0, 10**9), min_size=size, max_size=size))
    counts[0] += 1
    probabilities = [count / sum(counts) for count in counts]
    return draw(st.sampled_from([[None] * size, counts, probabilities]))


@st.composite
def grammars(draw):
    """Grammars without errors, with any text for a label or a word."""
    categories = draw(st.lists(names, min_size=1, max_size=4, unique=True))
    symbols = st.sampled_from(categories) | names.map(Word)
    has_classes = draw(st.booleans())
    rules, word_lists = [], []
    for head in categories:
        bodies = draw(st.lists(st.lists(symbols, max_size=3).map(tuple), min_size=1, unique=True))
        if has_classes:
            bodies += [(WordClass("*"),), (WordClass("lower*" + draw(names)),)]
        words = draw(st.lists(names, unique=True))
        words = [word for word in words if (Word(word),) not in bodies]
        shares = draw(weights(len(bodies) + len(words)))
        rules += map(Rule, [head] * len(bodies), bodies, shares)
        if words:
            listed = None if shares[0] is None else tuple(shares[len(bodies) :])
            word_lists.append(WordList(head, tuple(words), listed))
    marks = st.none() | names
    settings = st.builds(
        Settings, st.sampled_from(Tokenisation), st.sampled_from(LetterCase), marks, marks
    )
    return Grammar(
        categories[0],
        tuple(draw(st.permutations(rules))),
        tuple(word_lists),
        draw(settings),
        UnknownWords(draw(st.integers(0, 8))) if has_classes else None,
        tuple(draw(st.lists(st.builds(Judgement, names, st.booleans()), max_size=2))),
    )


spaces = st.sampled_from([" ", " ", " ", "  ", "\t", " \\\n "])
line_ends = st.sampled_from(
    ["\n", "\n", "\n\n\n", " # note\n", "#'x' | {\\\n  # more\n\n", " \n\t"]
)
NLTK_NAMES = ["S", "NP/NP", "V^<S-VP>", "use", "word", "1", "NP^<-LRB->", "é"]
NLTK_WORDS = ["'a'", '"b"', '"it\'s"', "'#'", "'|'", "'\\'", "'[1]'", "'->'", "'New York'"]


@st.composite
def nltk_texts(draw):
    """Texts that NLTK reads as a PCFG."""
    symbols = st.lists(st.sampled_from(NLTK_NAMES + NLTK_WORDS), max_size=3).map(tuple)
    lines = draw(st.sampled_from([[], ["%start S"], ["% start  S", "# a comment"]]))
    heads = draw(st.lists(st.sampled_from(NLTK_NAMES[1:]), max_size=3, unique=True))
    for head in draw(st.permutations(["S", *heads])):
        bodies = draw(st.lists(symbols, min_size=1, max_size=4, unique=True))
        shares = [["1"], [".5", "0.50"], ["1.", "0", None], ["0.25"] * 4][len(bodies) - 1]
        alternatives = []
        for body, share in zip(bodies, shares, strict=True):
            parts = list(body)
            if share:
                parts.insert(draw(st.just(3) | st.integers(0, 3)), f"[{share}]")
            alternatives.append(draw(spaces).join(parts))
        joint = draw(st.sampled_from([" | ", "|", " \\\n| ", " |\\\n", f"\n{head} -> "]))
        lines.append(f"{head}{draw(spaces)}->{draw(spaces)}{joint.join(alternatives)} ")
    return "\n\n".join(lines) + "\n\n"


#: Declarations, in which _ stands for any space or none, and ; for the end of a line.
DECLARATIONS = [
    "feature case_=_nom_|_acc_,_default nom",
    "root_[_main_,_not +WH_]",
    "frame t_:_S_[main]_{;HD anchor v;MOD* PP_|;NP_[_case_=_acc_] when has SUBJ_[acc];}",
    "extend t_{;agree HD_,_SUBJ_:_case;CMPR? 'a  #' when main;PRT before +;}",
    "spelling s_{;'y$'_->_'ies';'[,|]'_→_'{';}",
    "paradigm p_(_lemma_,_pl_=_lemma_+_'s'_)_{;lemma_[sg];s_(_pl_)_[pl];need case;}",
    "paradigm q_(_lemma_,_pl_)_{;lemma;need pl_[pl]_for 'a' 'b';need + for 'c';}",
    "word geht's_(_a=b_,;'c  d'_)_,_x->y_:_t_,_p_[sg]",
    "topology S_=_F1_|_M1 M2",
    "linearizer S_{;F1_->_M1 when main place_(_own SUBJ_[acc] xor +TOP_)_!;place MOD*;"
    "send far_:_CMP to M1 sharing F1_.._M1_,_M2;}",
    "arrival_{;SUBJ_[_full_] before_[full]_[ 0.6 ];}",
    "arrival times_{;SUBJ at -0.5 +- 2;}",
    "weights_{;frame t_[3];word a=b in t_[1e-5];}",
    "mobile m_=_see_[past]_(_SUBJ_:_er_,;DOBJ_:_es_)",
]


@st.composite
def untidy_texts(draw):
    """Texts with good syntax, comments everywhere and no care for layout."""

    def spaced(parts):
        return "".join(part + draw(spaces) for part in parts[:-1]) + parts[-1]

    symbols = st.sampled_from([*NLTK_NAMES, *NLTK_WORDS, "`,`", "<*ing>", "“x”", "\\'\\''", "A->B"])
    weight = st.sampled_from([[], ["[1]"], ["[ 0.5 ]"], ["[1/3]"]])

    def rule():
        parts = [draw(st.sampled_from([*NLTK_NAMES, "`→`"])), draw(st.sampled_from(["->", "→"]))]
        for position in range(draw(st.integers(1, 3))):
            parts += [draw(st.just("") | line_ends) + "|"] * bool(position)
            parts += draw(st.lists(symbols, max_size=3)) + draw(weight)
        return spaced(parts).replace(" \\\n #", " #")

    def word_list():
        words = draw(st.lists(st.sampled_from([*NLTK_WORDS, "owl", "l'eau", "a\\"]), max_size=5))
        count = draw(weight)
        entries = [spaced([word, *count]) + " " + draw(spaces | line_ends) for word in words]
        return spaced(["N", "->", "{"]) + draw(st.just("") | line_ends) + "".join(entries) + "}"

    def declaration():
        gaps = {
            "_": st.sampled_from(["", " ", "  "]),
            " ": st.sampled_from([" ", "\t "]),
            ";": line_ends,
        }
        pieces = re.findall(r"(?<!\w)'.*?'|\[ 0.6 \]|.", draw(st.sampled_from(DECLARATIONS)))
        return "".join(draw(gaps[piece]) if piece in gaps else piece for piece in pieces)

    others = [["%start", "S"], ["% case", "lower"], ["use", "x", "as", "y"], ["accept", "'a  b'"]]
    writers = [rule, declaration, word_list, lambda: spaced(draw(st.sampled_from(others)))]
    chosen = draw(st.lists(st.sampled_from(writers), max_size=6))
    text = draw(st.just("") | line_ends) + "".join(write() + draw(line_ends) for write in chosen)
    return text.rstrip("\n") if draw(st.booleans()) else text


PIECES = [
    *NLTK_NAMES,
    *NLTK_WORDS,
    *"'\"`\\#|,;[]{}()<>%“ \n\0",
    *["->", "S ->", "\nS -> ", "\nN -> { ", "[1]", "[0.5]", "[-1]", "[1e999]", "[0]", "<*>", "<x>"],
    *[
        "''",
        "\n%start ",
        "\n%unknown",
        "\n%override",
        "\nuse ",
        " as ",
        "\naccept ",
        "\\'\\u{d800}'",
    ],
    *["\nframe ", "\nword ", "\nfeature ", "\n%intermediate "],
]
#: Text that is nearly a grammar.
garbled_texts = st.lists(st.sampled_from(PIECES), max_size=14).map(" ".join) | st.lists(
    st.sampled_from(PIECES), max_size=14
).map("".join)
