"""``pgdsl run``: surprisal and other measures for text or stimuli."""

import re
import sys
from contextlib import closing, nullcontext
from functools import partial
from pathlib import Path

import click
from click.core import ParameterSource

from pgdsl.cli.options import options_of, trace_form
from pgdsl.cli.output.destinations import (
    EXTENSIONS,
    check_extension,
    write_batches,
    write_lines,
    write_table,
)
from pgdsl.cli.output.messages import progress, show_diagnostics, show_note
from pgdsl.cli.output.xlsx import check_length
from pgdsl.errors import InputError
from pgdsl.model import Model
from pgdsl.scoring.runs.options import Level, RunOptions
from pgdsl.scoring.stimuli.sources import file_size, file_source
from pgdsl.scoring.stimuli.values import Layout
from pgdsl.text.lines import read_lines

_CONLLU = ".conllu"
_FOR_TABLES = (
    *("--measure", "--unit", "--by", "--no-final-stop", "--line-numbers"),
    *("--coverage", "--scheduler", "--also", "--context", "--window"),
)


@click.command("run")
@click.argument("grammar", metavar="MODEL")
@click.argument("source", metavar="[INPUT]", default="-")
@click.option("--surprisal", is_flag=True, expose_value=False, help="Give surprisal (always on).")
@click.option(
    "--also",
    metavar="[NAME=]MODEL",
    multiple=True,
    help="Add this model's columns, such as surprisal_NAME.",
)
@options_of(RunOptions, "options")
@click.option("--trace", is_flag=True, help="Show the parser's steps instead of a table.")
@click.option(
    "--trace-format",
    type=click.Choice(["text", "full", "jsonl"]),
    help="The top states of each step (the default), all states, or all as JSON Lines.",
)
@click.option("--only", metavar="NAME", help="Trace just the rules with this category or word.")
@click.option(
    "--format", "kind", type=click.Choice(["text", "table"]), help="Of INPUT [by its extension]."
)
@options_of(Layout, "layout")
@click.option(
    "--coverage", is_flag=True, help="List the words that the grammar lacks, and parse nothing."
)
@click.option("--conllu", is_flag=True, help="Write the best trees as dependencies instead.")
@click.option(
    "-o",
    "--output",
    type=click.Path(dir_okay=False, allow_dash=True, path_type=Path),
    callback=partial(check_extension, extensions=(*EXTENSIONS, _CONLLU)),
    help="Write to this .tsv, .csv, .xlsx, .jsonl, .parquet or .conllu file.",
)
def command(
    grammar: str,
    source: str,
    also: tuple[str, ...],
    kind: str | None,
    coverage: bool,
    conllu: bool,
    trace: bool,
    trace_format: str | None,
    only: str | None,
    output: Path | None,
    options: RunOptions,
    layout: Layout,
) -> None:
    """Give each word's surprisal under MODEL.

    MODEL is a grammar, or a neural model such as hf:openai-community/gpt2.

    INPUT is plain text, or stimuli in a CSV, TSV or Excel file. It defaults to standard input.
    """
    if " " in source and not re.search(r"[/\\]|\.\w", source) and file_size(source) is None:
        hint = 'to score a sentence, pipe it in: echo "..." | pgdsl run GRAMMAR'
        raise InputError(f"there is no file called {source}", hint)
    conllu = _wants_conllu(conllu, output)
    trace_format = _trace_format(trace, trace_format, output)
    text = file_source(source, layout, is_table=None if kind is None else kind == "table")
    model = Model(grammar, show_diagnostics)
    if conllu:
        from pgdsl.scoring.conllu import conllu_lines

        write_lines(conllu_lines(model.engine, text, options, show_note), output)
        return
    if trace_format:
        from pgdsl.scoring.tracing import trace_lines

        top = click.get_current_context().params["top"]
        write_lines(trace_lines(model.engine, text, options, trace_format, top, only), output)
        return
    run = model.run(text, options, show_note, also)
    if coverage:
        names, unknown = run.coverage()
        # A program needs the header of an empty table, and a person has the summary.
        if (rows := list(unknown)) or output or not sys.stdout.isatty():
            write_table(names, rows, output)
        return
    if output and output.suffix.lower() == ".xlsx" and options.by in (Level.WORD, Level.TOKEN):
        check_length(output, run.word_count or _length(source) or 0)
    is_watched = sys.stderr.isatty()
    typed = source == "-" and sys.stdin.isatty()
    if typed:
        show_note("Type a sentence on each line, and Ctrl-D to stop.")
    bar = (
        nullcontext(lambda _: None)
        if typed
        else progress("words", run.word_count or (_length(source) if is_watched else None))
    )
    with bar as advance:
        batches = run.batches(advance)
        with closing(batches):
            write_batches(run.names, batches, output, optional=run.carried_names)
    run.summarise()


def _given_options() -> list[str]:
    context = click.get_current_context()
    return [
        (option.secondary_opts or option.opts)[-1]
        for option in context.command.params
        if context.get_parameter_source(str(option.name)) is ParameterSource.COMMANDLINE
    ]


def _wants_conllu(asked: bool, output: Path | None) -> bool:
    """Return whether CoNLL-U is wanted, which must go with the other options."""
    ending = output and output.suffix.lower()
    if not asked and ending != _CONLLU:
        return False
    others = {*_FOR_TABLES, "--beam", "--trace", "--trace-format"} - {"--scheduler"}
    if unfit := [name for name in _given_options() if name in others]:
        raise click.UsageError(f"CoNLL-U has just the best trees; leave out {' and '.join(unfit)}.")
    if ending not in (None, _CONLLU, ".txt"):
        raise click.UsageError(f"CoNLL-U is no table, so {output} must end in {_CONLLU}.")
    return True


def _trace_format(trace: bool, asked: str | None, output: Path | None) -> str | None:
    """Return the form of the trace, if one is wanted and goes with the other options."""
    given = _given_options()
    if not (trace or asked):
        if "--only" in given:
            raise click.UsageError("--only goes with --trace.")
        return None
    if unfit := [name for name in given if name in _FOR_TABLES]:
        raise click.UsageError(f"a trace is no table; leave out {' and '.join(unfit)}.")
    return trace_form(asked, output)


def _length(source: str) -> int | None:
    """Count the words of a long text file. A stream can be read only once."""
    if file_size(source) is None:
        return None
    return sum(len(line.split()) for block in read_lines(source) for line in block)
