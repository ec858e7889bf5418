"""Mobiles for the bundled grammars, and small grammars with arbitrary arcs."""

from hypothesis import strategies as st

# For each verb, its objects and the verbs that may head its complement.
VERBS = {
    "german-core": {
        "lachen": ("", ""),
        "anrufen": ("DOBJ", ""),
        "vorschlagen": ("IOBJ DOBJ", ""),
        "glauben": ("", "finite"),
        "fragen": ("", "finite"),
        "haben": ("", "nonfinite"),
        "wollen": ("", "nonfinite"),
        "versuchen": ("", "nonfinite"),
    },
    "dutch-core": {
        "zwemmen": ("", ""),
        "opbellen": ("DOBJ", ""),
        "geven": ("IOBJ DOBJ", ""),
        "denken": ("", "finite"),
        "hebben": ("", "nonfinite"),
        "zien": ("DOBJ", "nonfinite"),
        "proberen": ("", "nonfinite"),
    },
    "english-core": {
        "laugh": ("", ""),
        "pick+up": ("DOBJ", ""),
        "give": ("IOBJ DOBJ", ""),
        "think": ("", "finite"),
        "wonder": ("", "finite"),
        "have": ("", "nonfinite"),
        "try": ("", "nonfinite"),
    },
}
PHRASES = {
    "german-core": ["er", "du", "Maria", "Vater(DET: der)", "Auto(DET: ein, MOD: alt, MOD: rot)"],
    "dutch-core": ["hij", "jij", "Piet", "Marie", "boek(DET: een, MOD: oud)"],
    "english-core": ["he", "they", "Mary", "book(DET: the)", "car(DET: a, MOD: old, MOD: red)"],
}
OPERATORS = {
    "german-core": ["wer", "Maria[+TOP]"],
    "dutch-core": ["wie", "Jan[+TOP]"],
    "english-core": ["who", "Mary[+TOP]"],
}
ADVERBS = {"german-core": "heute", "dutch-core": "vandaag", "english-core": "today"}


@st.composite
def mobiles(draw, language, most_phrases=4):
    """Draw a mobile of up to three verbs. Some have no order, such as those with two operators."""
    verbs, budget = VERBS[language], [most_phrases]

    def phrase(function):
        budget[0] -= 1
        pool = OPERATORS if draw(st.integers(0, 7)) == 7 else PHRASES
        return f"{function}: {draw(st.sampled_from(pool[language]))}"

    def clause(is_finite, depth):
        branches = [phrase("SUBJ")] if is_finite else []
        affordable = [
            verb
            for verb, (objects, complement) in verbs.items()
            if len(objects.split()) + (complement == "finite") <= budget[0]
            and (depth or not complement)
        ]
        verb = draw(st.sampled_from(affordable))
        objects, complement = verbs[verb]
        branches += map(phrase, objects.split())
        if complement:
            branches.append(f"CMP: {clause(complement == 'finite', depth - 1)}")
        if budget[0] and draw(st.booleans()):
            budget[0] -= 1
            branches.append(f"MOD: {ADVERBS[language]}")
        return f"{verb}({', '.join(draw(st.permutations(branches)))})"

    text = clause(True, 2)
    is_question = OPERATORS[language][0] in text and draw(st.booleans())
    return text.replace("(", "[interrogative](", 1) if is_question else text


@st.composite
def _fillers(draw, names):
    if len(names) == 1:
        text = draw(st.sampled_from(["", "", "own "])) + names[0] + draw(st.sampled_from(["", "*"]))
    else:
        cut = draw(st.integers(1, len(names) - 1))
        connective = draw(st.sampled_from(["or", "xor", "<", "until"]))
        text = f"({draw(_fillers(names[:cut]))} {connective} {draw(_fillers(names[cut:]))})"
    return f"({text})!" if draw(st.integers(0, 19)) == 19 else text


@st.composite
def toy_grammars(draw):
    """Draw a grammar whose first two slots and sharing are arbitrary, and a mobile for it."""
    arcs = [
        draw(_fillers(draw(st.permutations("ABM"))[: draw(st.integers(1, 3))])) for _ in range(2)
    ]
    last = draw(st.sampled_from(["A* or B* or M*", "A* < (B* or M*)", "downward(A* < B*) or M*"]))
    area = draw(st.sampled_from(["X", "X..Y", "X..Z", "X | X..Y"]))
    grammar = f"""
        %start S
        template clause: S {{ V anchor v; A? N; B? N; M* N }}
        frame low: clause
        frame high: clause {{ C S }}
        frame noun: N {{ V anchor n }}
        word high: high
        word low: low
        word n0, n1, n2, n3: noun
        topology S = X Y Z | H K
        linearizer S {{
          X -> Y place {arcs[0]}
          Y -> Z place {arcs[1]}
          Z -> H place {last}
          H -> K place own V
          K -> end place C
          send only: C to K sharing {area}
        }}
        arrival {{ A before B [0.8]; M before A [0.3] }}
    """
    nouns = iter(draw(st.lists(st.integers(0, 3), min_size=5, max_size=5)))
    shapes = st.sampled_from(["", "A", "B", "M", "AB", "AM", "MM", "BM"])
    upper, lower = ([f"{f}: n{next(nouns)}" for f in draw(shapes)] for _ in range(2))
    lower += [f"M: n{next(nouns)}"] * draw(st.integers(0, 1))
    return grammar, f"high({', '.join(upper)}{', ' if upper else ''}C: low({', '.join(lower)}))"
