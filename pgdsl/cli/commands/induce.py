"""``pgdsl induce``: a grammar from treebanks."""

import shlex
from collections import ChainMap, Counter
from collections.abc import Callable, Iterable
from contextlib import suppress
from enum import EnumType
from inspect import signature
from pathlib import Path
from typing import Any

import click

from pgdsl.cli.options import OUTPUT_FILE
from pgdsl.cli.output.messages import progress, show_note
from pgdsl.grammar.settings import LetterCase, Tokenisation
from pgdsl.grammar.trees import print_brackets
from pgdsl.io.files import write_text
from pgdsl.language.format.printer import print_grammar
from pgdsl.treebanks.formats.detection import Format
from pgdsl.treebanks.induction.plain import Induction, induce
from pgdsl.treebanks.induction.rare_words import Unknown
from pgdsl.treebanks.transforms.conventions import Conventions, Crossing, TagDetail
from pgdsl.treebanks.treebank import Treebank

_HEADER_WIDTH = 92
_PARAMETERS = ChainMap(*(dict(signature(f).parameters) for f in (induce, Conventions, Treebank)))
_COUNT = click.IntRange(min=0)


def _option(flags: str, kind: Any, help: str) -> Callable[[Any], Any]:
    """Return an option with the default that `induce`, `Conventions` or `Treebank` gives it."""
    *_, name = declarations = flags.split()
    default = _PARAMETERS[name.removeprefix("--").replace("-", "_")].default
    if isinstance(kind, EnumType):
        kind = click.Choice(list(map(str, kind)), case_sensitive=False)
        default = default and str(default)
    return click.option(*declarations, type=kind, default=default, is_flag=kind is bool, help=help)


def _read_weights(written: Iterable[str]) -> dict[str, float]:
    weights: dict[str, float] = {}
    for each in written:
        pattern, _, number = each.rpartition("=")
        weights.pop(pattern, None)  # The last pattern wins, so a repeated one moves to the end.
        with suppress(ValueError):
            weights[pattern] = float(number)
        if not pattern or pattern not in weights:
            raise click.BadParameter(f"{each} is not like craft=0.25.", param_hint="--weight")
    return weights


format_option = _option("--format", Format, "The files' format.  [default: found from each file]")
skip_broken_option = _option("--skip-broken", bool, "Leave broken trees out, and count them.")
crossing_option = _option(
    "--crossing",
    Crossing,
    "Where branches cross: raise parts away from the head, split the phrase, skip the tree.",
)


@click.command("induce", context_settings={"show_default": True})
@click.argument("treebanks", nargs=-1, required=True, metavar="TREEBANK...")
@click.option(
    "-o",
    "--output",
    type=OUTPUT_FILE,
    help="The .pg file to write; .pg.gz and .pg.xz are compressed.  [default: standard output]",
)
@format_option
@skip_broken_option
@click.option(
    "--weight",
    "weights",
    multiple=True,
    metavar="PATTERN=W",
    help="Count the trees of matching files, folders or archives W times; 0 leaves them out.",
)
@click.option(
    "--hold-out",
    multiple=True,
    metavar="PATTERN|N%",
    help="Keep matching documents, or a share of all, out of the grammar.",
)
@click.option(
    "--held-out-trees", type=OUTPUT_FILE, help="Write the held-out trees here, as Penn brackets."
)
@_option(
    "--tokens tokenisation",
    Tokenisation,
    "How the grammar cuts text; auto is learned for CoNLL-U, and spaces takes text that is cut.",
)
@_option("--case letter_case", LetterCase, "The grammar's letter case.")
@_option(
    "--tags", TagDetail, "Parts of speech alone, with their subtype, or with all their morphology."
)
@_option("--function-tags", bool, "Keep functions on phrases, as in NP-SBJ.")
@_option("--empty-elements", bool, "Keep traces, as empty rules.")
@crossing_option
@_option("--parents", _COUNT, "Add the labels of this many ancestors to each phrase's.")
@_option(
    "--siblings",
    _COUNT,
    "Let a child depend on only this many siblings to its left.  [default: all]",
)
@_option(
    "--unknown",
    Unknown,
    "An unknown word costs its class and spelling, its class only, or is impossible.",
)
@_option(
    "--rare", _COUNT, "Learn the classes of unknown words from the words seen at most this often."
)
@_option(
    "--fragments",
    click.FloatRange(0, 1, max_open=True),
    "The probability that a sentence is any row of phrases, so that none is impossible.",
)
@click.option(
    "--refine",
    "rounds",
    type=click.IntRange(0, 7),
    metavar="N",
    help="Learn subcategories of the labels in at most N rounds; 5 is usual.",
)
@click.option(
    "--mixture",
    type=click.IntRange(1, 16),
    default=1,
    help="With --refine: mix this many grammars, each from its own random start.",
)
@click.option(
    "--broad",
    is_flag=True,
    help="Make a head-driven grammar with a large lexicon, from millions of words of CoNLL-U.",
)
@click.option(
    "--spacy",
    metavar="PIPELINE",
    help="Make a --broad grammar from raw text, which this spaCy pipeline parses first.",
)
@click.option(
    "--scheme",
    metavar="NAME|FILE",
    help="With --broad: how trees become head-driven.  [default: the bundled scheme that fits]",
)
@click.option(
    "--states",
    type=_COUNT,
    help="With --broad: the number of latent states; fewer parse faster.  [default: 5000]",
)
@click.option(
    "--words", type=click.IntRange(1), help="With --broad: the lexicon's size.  [default: 300000]"
)
@click.option(
    "--frequencies",
    metavar="CODE|FILE|none",
    help="With --broad: more words, from wordfreq or a list.  [default: the scheme's language]",
)
@click.option(
    "--prune",
    type=click.FloatRange(min=0),
    help="Drop the rules that are expected fewer times than this in the trees.  "
    "[default: 0.2 with --refine; with --broad, once in 500,000 tokens]",
)
@click.option("--seed", type=_COUNT, default=0, help="With --refine or --broad: fixes chance.")
@click.option(
    "-j",
    "--jobs",
    type=click.IntRange(1, 1024),
    help="With --refine or --broad: cores.  [default: all]",
)
@click.option("--scheduler", metavar="ADDRESS", help="With --broad: work on this Dask cluster.")
@click.option("--comment", multiple=True, help="A line for the file's header, such as a credit.")
def command(
    treebanks: tuple[str, ...],
    output: Path | None,
    held_out_trees: Path | None,
    weights: tuple[str, ...],
    comment: tuple[str, ...],
    **options: Any,
) -> None:
    """Induce a grammar from treebanks.

    A TREEBANK is a file, a folder or an archive of Penn brackets, Alpino XML, TIGER-XML, NEGRA
    export, CoNLL-2012 or CoNLL-U.

    If --refine or --broad is interrupted, the same command goes on from the last whole step.
    """
    check_grammar_name(output)
    if held_out_trees and not options["hold_out"]:
        raise click.UsageError("--held-out-trees needs --hold-out.")
    is_broad = options.pop("broad") or options["spacy"] is not None
    if is_broad and held_out_trees:
        raise click.UsageError("--held-out-trees does not go with --broad.")
    conventions = None if is_broad else Conventions(**_take(options, Conventions))
    treebank = Treebank(
        treebanks, conventions, weights=_read_weights(weights), **_take(options, Treebank)
    )
    refines = options["rounds"] is not None
    checkpoint = (
        output.with_name(f"{output.name}.checkpoint") if output and (refines or is_broad) else None
    )
    if is_broad:
        result = _induce_broad(treebank, checkpoint, options)
    elif refines:
        result = _refine(treebank, checkpoint, options)
    else:
        chosen = _take(options, induce, otherwise="needs --refine or --broad")
        with progress("Reading trees") as advance:
            result = induce(treebank, advance=advance, **chosen)
    header = "\n".join([*comment, *([""] if comment else []), *_command_lines(), "", *result.notes])
    if output:
        result.save(output, header=header)
    else:
        click.echo(print_grammar(result.grammar, header=header).encode(), nl=False)
    if held_out_trees:
        write_text(held_out_trees, "".join(f"{print_brackets(t)}\n" for t in result.held_out))
    if checkpoint and is_broad:
        from pgdsl.treebanks.broad.work_folder import WorkFolder

        WorkFolder(checkpoint).remove()
    elif checkpoint:
        checkpoint.unlink(missing_ok=True)
    show_note("\n".join(result.notes))


def _induce_broad(treebank: Treebank, folder: Path | None, options: dict[str, Any]) -> Induction:
    from pgdsl.fitting.lexicon.word_lists import read_word_list
    from pgdsl.treebanks.broad.training import induce_broad

    taken = _take(options, induce_broad, otherwise="does not go with --broad")
    chosen = {name: value for name, value in taken.items() if name in _typed_names()}
    if Path(chosen.get("frequencies", "")).is_file():
        listed = read_word_list(chosen["frequencies"])
        chosen["frequencies"] = frequencies = Counter[str]()
        for word, frequency, _ in listed:
            frequencies[word] += frequency
    if folder and "spacy" in chosen:
        chosen["parses"] = folder.with_suffix(".parses")
        show_note(f"the parses are kept in {chosen['parses']}")
    if folder and folder.exists():
        show_note(f"going on from {folder}")
    return induce_broad(treebank, checkpoint=folder, report=show_note, **chosen)


def _refine(treebank: Treebank, checkpoint: Path | None, options: dict[str, Any]) -> Induction:
    from pgdsl.treebanks.refinement.training import Round, count_passes, refine

    chosen = _take(options, refine, otherwise="does not go with --refine")
    if chosen["prune"] is None:
        del chosen["prune"]

    def show_round(done: Round) -> None:
        part = f"grammar {done.part}, " if chosen["mixture"] > 1 else ""
        verdict = "" if done.is_kept else ", which is worse"
        show_note(f"{part}round {done.number}: {done.held_out_bits:.3f} bits a token{verdict}")

    if checkpoint and checkpoint.exists():
        show_note(f"going on from {checkpoint}")
    with progress("Refining", count_passes(chosen["rounds"], chosen["mixture"])) as advance:
        return refine(
            treebank, checkpoint=checkpoint, on_round=show_round, advance=advance, **chosen
        )


def _take(options: dict[str, Any], call: Callable[..., Any], otherwise: str = "") -> dict[str, Any]:
    """Remove and return the *options* that *call* takes. With *otherwise*, refuse all others."""
    taken = {name: options.pop(name) for name in signature(call).parameters if name in options}
    for parameter in click.get_current_context().command.params if otherwise else ():
        if parameter.name in _typed_names().intersection(options):
            raise click.UsageError(f"{parameter.opts[-1]} {otherwise}.")
    return taken


def check_grammar_name(output: Path | None) -> None:
    """Refuse a name for the grammar that is to be written, if it is not a grammar's."""
    if output and not output.name.endswith((".pg", ".pg.gz", ".pg.xz")):
        raise click.BadParameter(f"{output} does not end in .pg.", param_hint="--output")


def _typed_names() -> set[str]:
    context = click.get_current_context()
    typed = click.core.ParameterSource.COMMANDLINE
    return {name for name in context.params if context.get_parameter_source(name) is typed}


def _command_lines() -> list[str]:
    """Return the command as typed, without its comments, for the grammar's header."""
    context = click.get_current_context()
    lines = ["Made by:", "  pgdsl induce"]
    for parameter in context.command.params:
        name = parameter.name or ""
        if name not in _typed_names() - {"comment", "jobs", "scheduler"}:
            continue
        given = context.params[name]
        flag = parameter.opts[:1] if isinstance(parameter, click.Option) else []
        for value in given if isinstance(given, tuple) else [given]:
            words = shlex.join(flag if value is True else [*flag, str(value)])
            if len(lines[-1]) + len(words) > _HEADER_WIDTH:
                lines[-1:] = [f"{lines[-1]} \\", "   "]
            lines[-1] += f" {words}"
    return lines
