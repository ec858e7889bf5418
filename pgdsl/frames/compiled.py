"""The Performance Grammar half of a grammar, checked and ready to run."""

import pickle
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import cached_property, lru_cache, partial
from math import prod

import attrs

from pgdsl.errors import InputError
from pgdsl.frames.checks.automata import (
    ArcChecker,
    check_names,
    check_states,
    patterns_in,
)
from pgdsl.frames.checks.findings import Findings, suggest_among
from pgdsl.frames.checks.idle_statements import Repertoire
from pgdsl.frames.checks.numbers import check_order_model, check_weights, kinds_in, warn_of_orphans
from pgdsl.frames.checks.unpassed_features import UnpassedFeatures
from pgdsl.frames.features import FeatureSpace
from pgdsl.frames.frame_compiler import FrameCompiler
from pgdsl.frames.fusions import Fusions
from pgdsl.frames.inheritance import (
    CategoryOutline,
    Lineage,
    add_raised_functions,
    outline_categories,
    trace_lineages,
)
from pgdsl.frames.lengths import Lengths
from pgdsl.frames.lexicon.paradigms import Paradigms
from pgdsl.frames.lexicon.words import Cell, Lexicon, plain_lemma
from pgdsl.frames.slots.automata import Automaton, AutomatonCompiler
from pgdsl.frames.slots.bounds import ASSUMED_SPLIT_PHRASES, Bounds
from pgdsl.frames.slots.extensions import extend_linearizers
from pgdsl.frames.slots.orderings import Ordering, find_orderings
from pgdsl.frames.slots.plans import Plan
from pgdsl.frames.slots.shapes import Item, compile_guard
from pgdsl.frames.variants import CompiledFrame, Option, Segment, Variant
from pgdsl.frames.weights import Weights, shares, weights_in_force
from pgdsl.grammar.diagnostics import Diagnostic, Severity, label
from pgdsl.grammar.features import Pattern, Restriction, place_of
from pgdsl.grammar.frames import CONJUNCTION, FIRST_CONJUNCT, LAST_CONJUNCT, Inflection, Role
from pgdsl.grammar.grammar import Grammar
from pgdsl.grammar.production import Limits, Production, Weighed
from pgdsl.grammar.topologies import (
    Arc,
    Combination,
    Connective,
    Filler,
    Linearizer,
    Respelling,
    Send,
)
from pgdsl.language.format.declaration_printer import print_value
from pgdsl.prose import list_some

_PLANS_KEPT = 4096
#: A pattern that the branches of a category are tested against.
_Test = tuple[CategoryOutline, Pattern]
_CONJUNCTS = tuple(Filler(Pattern(f)) for f in (FIRST_CONJUNCT, CONJUNCTION, LAST_CONJUNCT))
_COORDINATION = Linearizer(
    "coordination", (Arc(None, None, (), Combination(Connective.BEFORE, _CONJUNCTS)),)
)


class CompiledProduction:
    """Frames, words and automata as tables. Making one raises `GrammarError` with every fault.

    *rule_categories* are those that weighted rules define, which a foot may also name.
    """

    _unpack: Callable[[], Production]

    def __init__(self, production: Production, rule_categories: Collection[str] = ()) -> None:
        findings = Findings()
        self.source = production = extend_linearizers(production, findings)
        self.orders, self.mobiles = production.orders, production.mobiles
        self.bounds = Bounds(production.limits)
        self.space = FeatureSpace(production.features, findings)
        self.lengths = Lengths(production.features, self.space, findings)
        #: What the root of a whole sentence must be.
        self.root = self.space.resolve(production.root, findings)
        self.lineages = trace_lineages(production, findings)
        weights = list(weights_in_force(production, self.lineages))
        self.weights = Weights(weights)
        self.outlines = outline_categories(self.lineages, self.space, findings)
        add_raised_functions(production, self.outlines)
        self._check_categories(rule_categories, findings)
        check_order_model(production.orders, self.outlines, self.space, findings)
        self.automata = {
            each.category: self._automaton(each, findings) for each in self._linearizers(findings)
        }
        self._coordinator = self._automaton(_COORDINATION, findings)
        #: For each category, the field mask of the root's features that conditions and arcs test.
        #: A derivation chooses their values.
        self.decisive, tested = self._find_decisive(findings)
        #: Those, and the ones that the order model names. Naming one must not make it a choice,
        #: which would change the weights of mobiles.
        self.visible, named = self._with_fields_of(self._kind_tests(), self.decisive, findings)
        self.visible = {name: each | self.lengths.fields for name, each in self.visible.items()}
        self._anchor_fields = tested | named
        paradigms = Paradigms(production.paradigms, production.spellings, self.space, findings)
        names_are_sound = not findings
        self.frames = dict(self._frames(names_are_sound, findings))
        omitted = [*self._check_arcs(findings)] if names_are_sound else []
        respelt = [word for each in self.automata.values() for word, _, _ in each.respellings]
        self._respelt = frozenset(respelt)
        self.lexicon = Lexicon(
            production, self.frames, paradigms, respelt, self.space, self.weights, findings
        )
        orphans = check_weights(
            production, self.lineages, self.lexicon, self.decisive, self.space, findings
        )
        if orphans:
            self.weights = Weights(each for each in weights if each not in orphans)
        self.fusions = Fusions(
            production.fusions if names_are_sound else (), self.frames, self.space, findings
        )
        self._check_mobiles(findings)
        findings.raise_any()
        repertoire = Repertoire(
            self.frames.values(), self.automata, self.visible, rule_categories, self.space
        )
        idle = list(repertoire.check(production.orders))
        unpassed = UnpassedFeatures(
            production,
            self.lineages,
            self.outlines,
            self.frames,
            self.lexicon,
            self.space,
            self.lengths.fields,
        )
        explained = {each.labels for each in idle}
        further = (each for each in unpassed.check() if each.labels not in explained)
        lost = warn_of_orphans(orphans, production)
        self.warnings: tuple[Diagnostic, ...] = (*omitted, *lost, *idle, *further)

    @cached_property
    def source(self) -> Production:
        """The statements. Where they are stored, a lexicon's are unpacked only if asked for."""
        return self._unpack()

    def __getstate__(self) -> dict[str, object]:
        packed = partial(pickle.loads, pickle.dumps(self.source))
        return {k: v for k, v in vars(self).items() if k != "source"} | {"_unpack": packed}

    @cached_property
    def plan(self) -> Callable[..., Plan]:
        """`Plan`, remembered for the clusters that recur."""
        return lru_cache(_PLANS_KEPT)(Plan)

    @cached_property
    def orderings(self) -> Callable[[Plan], list[Ordering]]:
        return lru_cache(_PLANS_KEPT)(partial(find_orderings, model=self.orders, space=self.space))

    @property
    def written_features(self) -> int:
        """The features of a phrase that hand-written rules build: it is long, and no operator."""
        anything = self.lengths.features_of(self.lengths.longest)
        unmarked = anything & ~self.space.marks
        return unmarked if self.space.is_possible(unmarked) else anything

    def assume_split_bound(self) -> None:
        """Bound split clusters, which the grammar has not done, and say so in the `warnings`."""
        assumed = Limits(split_phrases=ASSUMED_SPLIT_PHRASES)
        self.bounds = Bounds(assumed.over(self.source.limits))
        title = (
            "phrases that could stand in either of two clauses have too many orders, so a cluster "
            f"with such a phrase is limited to {ASSUMED_SPLIT_PHRASES} phrases"
        )
        hint = f"larger ones have probability 0. The line {print_value(assumed)} states this bound."
        self.warnings += (Diagnostic(title, (), hint, Severity.WARNING),)

    def automaton_of(self, variant: Variant) -> Automaton:
        """Return what orders the branches of *variant*."""
        return self._coordinator if variant.is_closed else self.automata[variant.category]

    def own_length(self, variant: Variant) -> int:
        """Return the length of a frame with no particle and no phrase. A clause is always long."""
        automaton = self.automata.get(variant.category)
        if not variant.frame or (automaton and automaton.shares_slots):
            return self.lengths.longest
        words = sum(each.role in (Role.ANCHOR, Role.WORD) for each in variant.segments)
        return self.lengths.add(0, words)

    def value_factor(self, function: str, features: int) -> float:
        """Return the weight of the values that *features* settles, in a phrase with *function*."""
        if not self.weights.depend_on(Weighed.VALUE, function):
            return 1.0
        values = self.space.settled(features)
        return prod((self.weights.factor(Weighed.VALUE, v, function) for v in values), start=1.0)

    def word_item(self, segment: Segment, cell: Cell) -> Item:
        """Return how order sees a branch that is a word. *cell* is the anchor's form."""
        if segment.role is Role.ANCHOR:
            part_of_speech, features, _ = segment.options[0]
            features = self.space.keep(features & cell.features, self._anchor_fields)
            return Item(segment.function, part_of_speech, features, 0, cell.word)
        text = segment.options[0].name if segment.role is Role.WORD else None
        return Item(
            segment.function, "", self.space.anything, 0, text if text in self._respelt else None
        )

    def phrase_item(
        self, segment: Segment, foot: Option, features: int, word: str | None, is_closed: bool
    ) -> Item:
        """Return how order sees a phrase whose root has *features*, and that is just *word*."""
        category, visible = foot.name, self.visible.get(foot.name, self.lengths.fields)
        features = self.space.keep(features & foot.features, visible)
        features = self.space.with_defaults(features, visible & ~self.decisive.get(category, 0))
        marks = self.space.marks_of(features) & ~segment.passed_up
        return Item(segment.function, category, features, marks, word, True, True, is_closed)

    def clause_features(self, variant: Variant) -> int:
        """Return what a `Clause` needs of *variant*'s root."""
        return self.space.keep(variant.features, self.decisive.get(variant.category, 0))

    def _check_arcs(self, findings: Findings) -> Iterator[Diagnostic]:
        """Check the automata. One that replaces another only loses what it cannot order."""
        variants = [variant for frame in self.frames.values() for variant in frame.variants]
        settled = {name: each | self.lengths.fields for name, each in self.decisive.items()}
        replacing = {each.category for each in self.source.linearizers if each.replaces}
        for automaton in (*self.automata.values(), self._coordinator):
            omissions = Findings() if automaton.category in replacing else findings
            own = [each for each in variants if automaton is self.automaton_of(each)]
            stuck = set(ArcChecker(automaton, settled, self.space, findings, omissions).check(own))
            if omissions and omissions is not findings:
                for name in dict.fromkeys(variant.frame for variant in stuck):
                    kept = tuple(each for each in self.frames[name].variants if each not in stuck)
                    self.frames[name] = attrs.evolve(self.frames[name], variants=kept)
                yield Diagnostic(
                    f"this linearizer cannot order all the frames of {automaton.category}, "
                    "so some sentences have probability 0",
                    label(place_of(automaton.category)),
                    f"{list_some(omissions.titles)}. extend linearizer keeps the older arcs.",
                    Severity.WARNING,
                )

    def _check_categories(self, rule_categories: Collection[str], findings: Findings) -> None:
        for lineage in self.lineages.values():
            for branch in lineage.branches:
                for foot in branch.feet if branch.role is Role.PHRASE else ():
                    if foot.name not in rule_categories:
                        findings.knows(foot.name, self.outlines, "category")
        for topology in self.source.topologies:
            findings.knows(topology.category, self.outlines, "category with frames")
            for number, slot in enumerate(topology.slots):
                if slot in topology.slots[:number]:
                    findings.blame(slot, f"this topology has {slot} twice", "rename one.")

    def _linearizers(self, findings: Findings) -> Iterator[Linearizer]:
        """Yield the linearizers, with one made up for a category that has only one function."""
        declared = {each.category: each for each in self.source.linearizers}
        for category, linearizer in declared.items():
            if findings.knows(category, self.outlines, "category with frames"):
                check_names(linearizer, self.outlines[category], findings)
                yield linearizer
        for category in (each for each in self.outlines if each not in declared):
            lineages = (each for each in self.lineages.values() if each.category == category)
            branches = (b for each in lineages if not each.coordination for b in each.branches)
            functions = list(dict.fromkeys(branch.function for branch in branches))
            if len(functions) == 1:
                yield Linearizer(category, (Arc(None, None, (), Filler(Pattern(functions[0]))),))
            elif functions:
                hint = f"add linearizer {category} {{ place {' < '.join(functions)} }}."
                findings.blame(category, f"nothing orders the branches of {category}", hint)

    def _automaton(self, linearizer: Linearizer, findings: Findings) -> Automaton:
        topologies = (t for t in self.source.topologies if t.category == linearizer.category)
        slots = [slot for topology in topologies for slot in topology.slots]
        compiler = AutomatonCompiler(linearizer, slots, self.space, self.weights, findings)
        automaton = compiler.compile()
        arcs = sum(isinstance(line, Arc) for line in linearizer.lines)
        # An arc that was dropped for a misspelt state would leave false dead ends.
        if arcs == sum(map(len, automaton.steps.values())):
            check_states(automaton, findings)
        return automaton

    def _find_decisive(self, findings: Findings) -> tuple[dict[str, int], int]:
        space = self.space
        marks = space.fields_of(space.marks)
        decisive = {category: marks & outline.borne for category, outline in self.outlines.items()}
        guarded = [
            (lineage.category, line.conditions)
            for lineage in self.lineages.values()
            for line in lineage.lines
            if not isinstance(line, Inflection)
        ] + [
            (linearizer.category, line.conditions)
            for linearizer in self.source.linearizers
            for line in linearizer.lines
            if isinstance(line, Arc | Send)
        ]
        for category, conditions in guarded:
            if category in decisive:
                decisive[category] |= space.narrowed(
                    compile_guard(conditions, space, findings).features
                )
        for category, fields in decisive.items():
            for name in space.names_of(fields & self.lengths.fields):
                title = f"a when of {category} tests its own {name}, which its branches decide"
                hint = "test it from above, in a filler, a send line or an arrival statement."
                feature = next(each for each in self.source.features if each.name == name)
                findings.blame(feature.name, title, hint)
        decisive, tested = self._with_fields_of(self._shape_tests(), decisive, findings)
        return {name: each & ~self.lengths.fields for name, each in decisive.items()}, tested

    def _with_fields_of(
        self, tests: Iterable[_Test], of_roots: dict[str, int], findings: Findings
    ) -> tuple[dict[str, int], int]:
        """Return *of_roots* with the fields that *tests* look at; and those of anchors."""
        of_roots, of_anchors = dict(of_roots), 0
        for outline, pattern in tests:
            fields = self.space.narrowed(self.space.resolve(pattern.features, findings))
            if outline.feet(pattern.function, [Role.ANCHOR]):
                of_anchors |= fields
            for foot in outline.feet(pattern.function, [Role.PHRASE]):
                if foot in self.outlines and pattern.category in (None, foot):
                    of_roots[foot] |= fields & self.outlines[foot].borne
        return of_roots, of_anchors

    def _shape_tests(self) -> Iterator[_Test]:
        for linearizer in self.source.linearizers:
            if outline := self.outlines.get(linearizer.category):
                yield from ((outline, pattern) for pattern in patterns_in(linearizer))
                for line in linearizer.lines:
                    if isinstance(line, Respelling):
                        yield outline, Pattern(None, None, line.features)

    def _kind_tests(self) -> Iterator[_Test]:
        for kind in kinds_in(self.orders):
            features = tuple(Restriction((value,)) for value in sorted(kind.values))
            yield from (
                (each, Pattern(kind.label, None, features)) for each in self.outlines.values()
            )

    def _frames(
        self, with_variants: bool, findings: Findings
    ) -> Iterator[tuple[str, CompiledFrame]]:
        by_category: dict[str, list[Lineage]] = defaultdict(list)
        for lineage in self.lineages.values():
            if not lineage.is_template:
                by_category[lineage.category].append(lineage)
        for category, lineages in by_category.items():
            weights = [self.weights.find(Weighed.FRAME, lineage.names[0]) for lineage in lineages]
            for lineage, share in zip(lineages, shares(weights), strict=True):
                compiler = FrameCompiler(
                    lineage, self.decisive[category], self.space, self.weights, findings
                )
                yield lineage.names[0], compiler.compile(share, with_variants)

    def _check_mobiles(self, findings: Findings) -> None:
        for named in self.source.mobiles:
            for node in named.mobile.nodes:
                if plain_lemma(node.lemma) not in self.lexicon.lemmas:
                    title = f"the mobile {named.name} has the unknown word {node.lemma}"
                    findings.blame(
                        named.name, title, suggest_among(node.lemma, self.lexicon.lemmas)
                    )
                try:
                    self.space.resolve_stated(node.features)
                except InputError as error:
                    title = f"in the mobile {named.name}, {error.message}"
                    findings.blame(named.name, title, error.hint)


def compile_production(grammar: Grammar) -> CompiledProduction | None:
    """Return the checked frames and automata of *grammar*, or None if it has only rules."""
    if grammar.performance is None:
        return None
    heads = {rule.head for rule in grammar.rules} | {words.head for words in grammar.word_lists}
    return CompiledProduction(grammar.performance, heads)
