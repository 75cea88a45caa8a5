"""WhatsApp's formatting: made from the Markdown that models write, and drawn as HTML in the chat screens."""

import html
import re
from collections.abc import Iterator

from markdown_it import MarkdownIt
from markdown_it.token import Token

# Only what WhatsApp would show wrongly is parsed. The rest (numbering, indents, HTML) stays as it was written.
BLOCKS = MarkdownIt("zero").enable(["heading", "fence", "hr", "table", "list", "blockquote"]).disable("inline")
INLINE = MarkdownIt("zero").enable(["emphasis", "strikethrough", "backticks", "link", "image", "autolink", "escape"])
INLINE.normalizeLink = INLINE.normalizeLinkText = lambda url: url  # type: ignore[method-assign, assignment]

STYLES = {"*": "strong", "_": "em", "~": "s"}
STYLED = re.compile(
    r"""
      ```(?P<block>[^`]+)``` | `(?P<code>[^`\n]+)`
    | https?://\S+
    | ^(?P<bullet>[*-])(?=[ ]) | ^>[ ](?P<quote>.+)
    | (?<![^\W_])(?P<mark>[*_~])(?<!(?P=mark)(?P=mark))(?!\s)(?P<inner>(?:(?!(?P=mark)).)+)(?<!\s)(?P=mark)(?![^\W_])
    """,
    re.VERBOSE | re.MULTILINE,
)


def from_markdown(text: str) -> str:
    """Plain text, and text that is already in WhatsApp's formatting, come back unchanged."""
    source = re.split(r"\r\n?|\n", text)
    blocks: dict[int, str | None] = {}  # The lines that a block rewrites, or drops.
    tokens = BLOCKS.parse(text)
    for position, token in enumerate(tokens):
        first, end = token.map or (0, 0)
        if token.type == "heading_open" and (title := _inline(tokens[position + 1].content)):
            before = source[first].partition(token.markup)[0]
            blocks[first] = before + (title if "*" in title else f"*{title}*")
        elif token.type == "fence":
            blocks |= {number: source[number] for number in range(first, end)}
            if token.info.isalpha() and token.info.islower():  # A language's name, which WhatsApp would show.
                blocks[first] = source[first].removesuffix(token.info)
        elif token.type == "hr":
            blocks[first] = None
        elif token.type == "table_open":
            blocks |= {number: _inline(source[number].strip().strip("|").strip()) for number in range(first, end)}
            blocks[first + 1] = None
    lines = (blocks[number] if number in blocks else _inline(line) for number, line in enumerate(source))
    return re.sub(r"\n{3,}", "\n\n", "\n".join(line for line in lines if line is not None))


def _inline(line: str) -> str:
    return "".join(_pieces(INLINE.parseInline(line)[0].children or []))


def _pieces(tokens: list[Token]) -> Iterator[str]:
    closers: list[str] = []
    last_text = ""
    for position, token in enumerate(tokens):
        following = next(
            (one for one in tokens[position + 1 : position + 3] if one.type != "text" or one.content), None
        )
        if token.type == "link_open":
            address = str(token.attrs["href"]).removeprefix("mailto:").removeprefix("tel:")
            shows_address = not address or (following and following.content == address)
            closers.append("" if shows_address else f" ({address})")
        elif token.nesting == 1:
            mark = token.markup
            if not last_text[-1:].isalnum():  # Marks inside a word, as in the masked 310***4567, are not formatting.
                is_beside_bold = "*" in closers or (following and following.markup == "**")
                mark = {"**": "" if "*" in closers else "*", "~~": "~", "*": "_" if is_beside_bold else "*"}.get(
                    mark, mark
                )
            closers.append(mark)
            yield mark
        elif token.nesting == -1:
            yield closers.pop()
        elif token.type == "image":
            yield f"{token.content} ({token.attrs['src']})" if token.content else str(token.attrs["src"])
        elif token.type == "code_inline":
            yield f"{token.markup}{token.content}{token.markup}"
        else:
            last_text = token.content or last_text
            yield token.content


def as_html(text: str) -> str:
    """Everything is escaped, and no tag that is added has an attribute."""
    pieces, end = [], 0
    for found in STYLED.finditer(text):
        pieces += [html.escape(text[end : found.start()]), _drawn(found)]
        end = found.end()
    return "".join([*pieces, html.escape(text[end:])])


def _drawn(found: re.Match[str]) -> str:
    if code := found["block"] or found["code"]:
        return f"<code>{html.escape(code.strip(chr(10)))}</code>"
    if found["bullet"]:
        return "•"
    if quote := found["quote"]:
        return f"<q>{as_html(quote.lstrip('> '))}</q>"
    if tag := STYLES.get(found["mark"]):
        return f"<{tag}>{as_html(found['inner'])}</{tag}>"
    return html.escape(found[0])
