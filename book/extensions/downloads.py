"""Turns a link to a notebook or page that is not in the book into a download of that file.

MyST does so for other kinds of file, but takes every .ipynb and .md for a page.
"""

from pathlib import Path

from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx


def offer_downloads(app: Sphinx, doctree: nodes.document) -> None:
    for link in list(doctree.findall(addnodes.pending_xref)):
        target = link["reftarget"]
        if link["reftype"] != "myst" or target in app.env.found_docs:
            continue
        for suffix in app.config.source_suffix:
            if Path(app.srcdir, target + suffix).is_file():
                path = f"/{target}{suffix}"
                link.replace_self(addnodes.download_reference("", "", *link, reftarget=path))


def setup(app: Sphinx) -> dict[str, bool]:
    app.connect("doctree-read", offer_downloads, priority=100)  # before Sphinx collects the files
    return {"parallel_read_safe": True}
