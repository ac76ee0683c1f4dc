"""The tags and links in a note's text. A Markdown parser tells prose from code, headings and addresses."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise, takewhile
from urllib.parse import unquote

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

MAX_PARSED = 2**19  # The parser makes several objects for every line.
WIKI_LINK = re.compile(r"\[\[([^\[\]\n]{1,1000}+)\]\]")
HASHTAG = re.compile(r"#(?:\[\[([^\[\]\n]{1,200}+)\]\]|([^\s#]{1,200}))")
BEFORE_A_TAG = re.compile(r"(?:^|\s)[*_~=]{0,3}$")
COLOUR = re.compile(r"(?=.*\d)[0-9a-fA-F]{6}([0-9a-fA-F]{2})?")
ADDRESS = re.compile(r"[a-zA-Z][a-zA-Z0-9+.-]*:|//|www\.")
RAW_HTML = re.compile(r"\s*<(pre|script|style|svg|!--)", re.IGNORECASE)
HTML_WITHOUT_TAGS = re.compile(r"<(/?)(?:a|code|kbd|h[1-6])[\s>]", re.IGNORECASE)
LOGSEQ_FENCE = re.compile(r"#\+(?:BEGIN|END)_(?:SRC|QUERY|EXAMPLE|EXPORT)\b", re.IGNORECASE)


@dataclass(frozen=True)
class Markup:
    tags: list[str]
    wiki_links: list[str]
    """What stands between the brackets."""
    paths: list[str]
    """Where the Markdown links that stay on this computer point."""


def _is_in_tag(character: str) -> bool:
    """Letters of any script with their marks, digits, and emoji with their joiner."""
    return character in "_-/.\u200d" or unicodedata.category(character).startswith(("L", "M", "N", "So"))


def _tag_of(word: str) -> str | None:
    tag = "".join(takewhile(_is_in_tag, word)).split("..")[0].rstrip("./-_")
    has_a_letter = any(unicodedata.category(each).startswith(("L", "So")) for each in tag)
    return tag if has_a_letter and tag[0] not in "./-" and not COLOUR.fullmatch(tag) else None


def _emit(state: StateInline, silent: bool, kind: str, content: str, end: int) -> bool:
    if not silent:
        state.push(kind, "", 0).content = content
    state.pos = end
    return True


def _hashtag(state: StateInline, silent: bool) -> bool:
    match = HASHTAG.match(state.src, state.pos, state.posMax)
    if match and BEFORE_A_TAG.search(state.src[max(state.pos - 4, 0) : state.pos]):
        return bool(tag := match[1] or _tag_of(match[2])) and _emit(state, silent, "hashtag", tag, state.pos + 1)
    return False


def _wiki_link(state: StateInline, silent: bool) -> bool:
    match = WIKI_LINK.match(state.src, state.pos, state.posMax)
    return match is not None and _emit(state, silent, "wiki_link", match[1], match.end())


# In an outline, indented text is no code.
PROSE, OUTLINE = (MarkdownIt("commonmark", {"maxNesting": 60}).disable(["inline", *off]) for off in ([], ["code"]))
# For the inside of the blocks that may hold something. Each level of nesting multiplies the time that `[[[[` takes.
INLINE = MarkdownIt("commonmark", {"maxNesting": 6}).disable(["emphasis", "entity"])
INLINE.inline.ruler.before("link", "hashtag", _hashtag)
INLINE.inline.ruler.before("link", "wiki_link", _wiki_link)


def _tokens(text: str, parser: MarkdownIt) -> Iterator[tuple[Token, bool]]:
    """Each with whether it stands in a heading, in a link's words or in HTML's code."""
    references: dict[str, object] = {}
    for before, block in pairwise([Token("", "", 0), *parser.parse(text, references)]):
        is_text = block.type == "inline" or (block.type == "html_block" and not RAW_HTML.match(block.content))
        if is_text and ("#" in block.content or "[" in block.content):
            # People put a rule right under their line of tags, and do not mean a heading by it.
            depth = int(before.type == "heading_open" and before.markup != "-")
            for token in INLINE.inline.parse(block.content, INLINE, references, []):
                html = token.type == "html_inline" and HTML_WITHOUT_TAGS.match(token.content)
                depth = max(depth + ((-1 if html[1] else 1) if html else token.nesting), 0)
                yield token, depth > 0


def markup_of(text: str, is_outline: bool = False) -> Markup:
    text = text[:MAX_PARSED]
    tags, wiki_links, paths = [], [], []
    for token, is_enclosed in _tokens(*((LOGSEQ_FENCE.sub("```", text), OUTLINE) if is_outline else (text, PROSE))):
        if token.type == "hashtag" and not is_enclosed:
            tags.append(token.content)
        elif token.type == "wiki_link":
            wiki_links.append(token.content)
        elif token.type == "link_open" and not ADDRESS.match(target := str(token.attrs["href"])):
            paths.append(unquote(target.partition("#")[0]))
    return Markup(tags, wiki_links, paths)
