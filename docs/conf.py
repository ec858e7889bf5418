"""Sphinx's settings for the manual. With -W, a broken link or anchor fails the build."""

import re

from pygments.lexers.special import TextLexer
from sphinx.application import Sphinx

from pgdsl import __version__

project = "pgdsl"
release = __version__
root_doc = "contents"
extensions = ["myst_parser"]
myst_heading_anchors = 3
# Options such as --eos must keep their two hyphens.
smartquotes = False

# Furo uses the reader's own fonts, so the site loads nothing from other hosts.
html_theme = "furo"
html_title = f"pgdsl {release}"
html_show_copyright = False

_FILE_BLOCK = re.compile(r'^```(\w+) title="([^"]+)"$', re.MULTILINE)


def _caption_files(app: Sphinx, page: str, source: list[str]) -> None:
    """Show a block's ``title``, the name under which the examples use it as a file."""
    source[0] = _FILE_BLOCK.sub(r"```{code-block} \1\n:caption: \2\n", source[0])


def setup(app: Sphinx) -> None:
    app.add_lexer("csv", TextLexer)
    app.connect("source-read", _caption_files)
