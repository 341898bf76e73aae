"""The manual, for the ops console. A page travels as plain nodes: the console takes no HTML."""

import posixpath
import re
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from contracts.access import Permission
from contracts.errors import RecordNotFound
from contracts.fields import Text
from contracts.fields.schema import Input
from contracts.kit.values import Value
from web.paths import ADMIN
from web.pipeline.declare import local

if TYPE_CHECKING:
    from markdown_it.tree import SyntaxTreeNode

# Beside this package, both in a checkout and once installed.
DOCS = Path(__file__).parents[1] / "docs"
PAGES = {
    path.relative_to(DOCS).with_suffix("").as_posix(): path
    for pattern in ("*.md", "runbooks/*.md")
    for path in DOCS.glob(pattern)
}


class ManualNode(Value):
    """`tag` is as in HTML. A heading has an `anchor`; a link has a `url`, or a `page` and `anchor`.

    An empty `anchor` stands for the whole page.
    """

    tag: str
    children: list["ManualNode | str"]
    page: str = ""
    anchor: str = ""
    url: str = ""


class ManualPage(Value):
    nodes: list[ManualNode]


class ManualQuery(Input):
    page = Text(
        100,
        load_default="runbooks/alerts",
        metadata={"description": "Its path under `docs`, without `.md`."},
    )


def get_ops_manual(page: str) -> ManualPage:
    """A page of the manual, without its pictures. It works while the servers are down."""
    if page not in PAGES:
        raise RecordNotFound
    return _read(page)


@cache
def _read(page: str) -> ManualPage:
    # Imported here, as most processes never show a page.
    from markdown_it import MarkdownIt
    from markdown_it.tree import SyntaxTreeNode

    parser = MarkdownIt("commonmark", {"html": False}).enable("table")
    root = SyntaxTreeNode(parser.parse(PAGES[page].read_text(encoding="utf-8")))
    return ManualPage([each for each in _inside(root, page) if isinstance(each, ManualNode)])


def _inside(parent: "SyntaxTreeNode", page: str) -> list[ManualNode | str]:
    return [each for child in parent.children for each in _converted(child, page)]


def _converted(node: "SyntaxTreeNode", page: str) -> list[ManualNode | str]:
    match node.type:
        case "text":
            return [node.content]
        case "softbreak" | "hardbreak":
            return [" "]
        case "code_inline":
            return [ManualNode("code", [node.content])]
        case "fence" | "code_block":
            return [ManualNode("pre", [node.content.rstrip()])]
        case "image":
            return []
    children = _inside(node, page)
    if node.type == "inline" or node.hidden:  # a tight list's paragraphs are hidden
        return children
    if node.type == "link":
        return _link(str(node.attrs["href"]), children, page)
    if node.type == "heading":
        words = "".join(each.content for each in node.children[0].children)
        anchor = re.sub(r"[^\w -]", "", words.lower()).replace(" ", "-")
        return [ManualNode(node.tag, children, anchor=anchor)]
    return [ManualNode(node.tag, children)]


def _link(address: str, words: list[ManualNode | str], page: str) -> list[ManualNode | str]:
    """Of a link to a file that is no page, only the words are left."""
    if address.startswith("https://"):
        return [ManualNode("a", words, url=address)]
    path, _, anchor = address.partition("#")
    if path:
        page = posixpath.normpath(posixpath.join(posixpath.dirname(page), path)).removesuffix(".md")
    return [ManualNode("a", words, page, anchor)] if page in PAGES else words


ROUTES = (
    local(
        f"{ADMIN}/ops/manual",
        get_ops_manual,
        needs=Permission.OPS,
        takes=ManualQuery(),
        refuses=(RecordNotFound,),
    ),
)
