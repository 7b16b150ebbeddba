"""Users' Markdown, read as text with emphasis, lists, tables and maths. Links, HTML and headings stay as typed."""

from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.tree import SyntaxTreeNode

    from r2sym.render.writer import Writer

_BLOCK_RULES = ["list", "table", "fence", "emphasis", "backticks", "newline", "escape"]


@cache
def _parser(title: bool) -> "MarkdownIt":
    from markdown_it import MarkdownIt
    from mdit_py_plugins.dollarmath import dollarmath_plugin

    parser = MarkdownIt("zero", {"maxNesting": 100}).enable([] if title else _BLOCK_RULES)
    return parser.use(dollarmath_plugin, allow_labels=False, allow_space=False, allow_digits=False, double_inline=True)


def rendered(markdown: str, writer: "Writer", title: bool) -> str:
    """One line for a title; otherwise whole blocks."""
    from markdown_it.tree import SyntaxTreeNode

    tokens = _parser(True).parseInline(" ".join(markdown.split())) if title else _parser(False).parse(markdown)
    return _children(SyntaxTreeNode(tokens), writer, "" if title else "\n")


def _children(node: "SyntaxTreeNode", writer: "Writer", joint: str = "") -> str:
    return joint.join(_node(child, writer) for child in node.children)


def _node(node: "SyntaxTreeNode", writer: "Writer") -> str:
    macros = writer.macros
    match node.type:
        case "inline":
            return _children(node, writer)
        case "paragraph" | "em" | "strong":
            return macros[node.type](_children(node, writer))
        case "softbreak" | "hardbreak":
            return " " if node.type == "softbreak" else macros["line_break"]()
        case "code_inline":
            return macros["code"](node.content)
        case "fence" if node.info.strip() != "math":
            return macros["listing"](node.content.rstrip("\n"))
        case "math_inline" | "math_inline_double":
            return writer.user_maths(node.content, node.markup)
        case "math_block" | "fence":
            return writer.user_maths(node.content, "$$", display=True)
        case "bullet_list" | "ordered_list":
            items = [_children(item, writer, "\n").strip() for item in node.children]
            if sum(ancestor.endswith("_list") for ancestor in _ancestors(node)) >= 4:  # LaTeX nests no deeper
                return "\n".join(items) + "\n"
            return macros["bullets"](items, node.attrs.get("start", 1) if node.type == "ordered_list" else None)
        case "table":
            header, *rows = (
                [_children(cell, writer) for cell in row.children] for part in node.children for row in part.children
            )
            return macros["table"](header, rows)
    return writer.literal(node.content)


def _ancestors(node: "SyntaxTreeNode") -> list[str]:
    return [node.parent.type, *_ancestors(node.parent)] if node.parent else []
