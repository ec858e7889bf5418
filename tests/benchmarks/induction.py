"""``induce`` beside NLTK on the same Penn files."""

import subprocess
import sys
import tarfile
import tempfile

from tests.benchmarks.figures import Figure
from tests.benchmarks.reference import SHARED

DATA = SHARED / "data"
TREEBANKS = {
    "CRAFT": ["craft/craft_penn.tar.gz"],
    "GUM and MASC": ["gum/gum_open.tar.gz", "masc/masc_penn.tar.gz"],
}

# Each side runs in a process of its own, so that no cache is warm; imports are not timed.
TIMED = """
import sys, time
from pathlib import Path
{imports}
folder = Path(sys.argv[1])
start = time.process_time()
{work}
print(time.process_time() - start)
"""
PGDSL = TIMED.format(
    imports="from pgdsl import induce",
    work="induce(folder)",
)
# NLTK is spared the work on function tags, empty elements, tokens and unknown words. Its reader of
# treebanks is the usual way; Tree.fromstring on whole files is the quickest.
NLTK_READERS = {
    "treebank reader": """
nltk.data.path.append(str(folder))
reader = nltk.corpus.reader.BracketParseCorpusReader(str(folder), r".*[.](mrg|ptb|tree)")
trees = reader.parsed_sents()
""",
    "Tree.fromstring": r"""
texts = ("(FILE " + file.read_text(encoding="utf-8") + ")" for file in sorted(folder.rglob("*.*")))
trees = (tree for text in texts for tree in nltk.Tree.fromstring(text, leaf_pattern=r"[^ \t\n()]+"))
""",
}
NLTK_INDUCES = """
rules = [rule for tree in trees for rule in tree.productions()]
nltk.induce_pcfg(nltk.Nonterminal(""), rules)
"""


def seconds(program, folder):
    command = [sys.executable, "-c", program, folder]
    runs = (subprocess.run(command, capture_output=True, check=True) for _ in range(2))
    return min(float(run.stdout) for run in runs)


def measure():
    for name, archives in TREEBANKS.items() if DATA.is_dir() else ():
        with tempfile.TemporaryDirectory() as folder:
            for archive in archives:
                with tarfile.open(DATA / archive) as members:
                    members.extractall(folder, filter="data")
            ours = seconds(PGDSL, folder)
            yield Figure(f"induce {name}", ours, "s")
            for reader, reading in NLTK_READERS.items():
                program = TIMED.format(imports="import nltk.corpus", work=reading + NLTK_INDUCES)
                ratio = seconds(program, folder) / ours
                yield Figure(f"induce {name}: against NLTK's {reader}", ratio, "times", at_least=5)
