"""Markdown, with maths and highlighted code, as HTML that runs nothing and fetches nothing from elsewhere."""

import re
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any
from urllib.parse import unquote

import nh3
from django.utils.html import escape, urlize
from django.utils.safestring import SafeString, mark_safe
from latex2mathml.converter import convert
from markdown_it import MarkdownIt
from markdown_it.rules_core import StateCore
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from mdit_py_plugins.amsmath import amsmath_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin
from mdit_py_plugins.dollarmath.index import math_block_dollar
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import get_lexer_by_name
from pygments.util import ClassNotFound

# Longer formulas and code blocks are shown as they were typed.
MAX_FORMULA_CHARACTERS = 2_000
MAX_FORMULA_LINES = 100
MAX_HIGHLIGHTED_CHARACTERS = 20_000

TEXT_TAGS = "a blockquote br code div em h1 h2 h3 h4 h5 h6 hr img li ol p pre s span strong ul"
TABLE_TAGS = "table tbody td th thead tr"
MATHS_TAGS = (
    "math menclose mfrac mi mn mo mover mpadded mphantom mroot mrow mspace msqrt mstyle msub msubsup msup "
    "mtable mtd mtext mtr munder munderover"
)
MATHS_ATTRIBUTES = (
    "accent columnalign display displaystyle fence form linethickness mathvariant movablelimits notation "
    "scriptlevel separator stretchy"
)
# A few macros that use each other can grow without end.
DEFINES_A_MACRO = re.compile(r"\\((re)?new(command|environment)|providecommand|[egx]?def|let|DeclareMathOperator)\b")
ELSEWHERE = re.compile(r"(https?://|mailto:)", re.IGNORECASE)
# The stars of 2*3*4 and the underscores of __init__.
NOT_EMPHASIS = re.compile(r"(?<=[^\W_])\*+(?=[^\W_])|_{2,}")


def render_markdown(
    text: str, *, as_typed: bool = False, top_heading: int = 3, files: Mapping[str, str] | None = None
) -> SafeString:
    """HTML for an element of class `markup`, which markup.css styles. HTML in the text stays text.

    `as_typed` is for text from a form, whose writer may not know Markdown: line breaks and indentation are kept,
    and a bare address is a link.
    `top_heading` is the level that the text's largest heading gets, so that it fits into the page's outline.
    `files` gives this site's address for each name that a link or a picture may use. No other picture is loaded.
    """
    html = _parser(as_typed).render(text, {"top_heading": top_heading, "files": files or {}})
    return mark_safe(_cleaner().clean(html))


def render_line(text: str) -> SafeString:
    """As `render_markdown` does for typed text, but without blocks, for a label."""
    return mark_safe(_cleaner().clean(_parser(True).renderInline(text, {"files": {}})))


@cache
def _parser(as_typed: bool) -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"html": False, "breaks": as_typed}).enable(["table", "strikethrough"])
    # With these options, "$5 or $10" is about money.
    parser.use(dollarmath_plugin, allow_labels=False, allow_space=False, allow_digits=False, double_inline=True)
    # Each $$ that is never closed would search the rest of the text.
    formula = math_block_dollar(allow_labels=False)
    parser.block.ruler.at(
        "math_block",
        lambda state, start, end, silent: formula(state, start, min(end, start + MAX_FORMULA_LINES), silent),
    )
    parser.use(amsmath_plugin)
    parser.core.ruler.push("fit_into_page", _fit_into_page)
    for kind in ("math_inline", "math_inline_double", "math_block", "amsmath"):
        parser.add_render_rule(kind, _formula)
    for kind in ("fence", "code_block"):
        parser.add_render_rule(kind, _code)
    parser.add_render_rule("table_open", lambda *_: '<div class="scroll" tabindex="0"><table>')
    parser.add_render_rule("table_close", lambda *_: "</table></div>")
    if as_typed:
        # A line such as "[1]: Smith" would vanish, as the definition of a link.
        parser.disable(["reference", "entity"])
        parser.add_render_rule("text", _with_addresses_linked)
        parser.core.ruler.before("inline", "keep_indentation", _keep_indentation)
        parser.inline.ruler.before("emphasis", "not_emphasis", _not_emphasis)
    return parser


@cache
def _cleaner() -> nh3.Cleaner:
    attributes = {tag: set(MATHS_ATTRIBUTES.split()) for tag in MATHS_TAGS.split()}
    attributes |= {tag: {"class", "tabindex"} for tag in ("div", "pre", "span", "td", "th")}
    attributes |= {"a": {"href"}, "img": {"src", "alt"}, "ol": {"start"}, "mspace": {"width"}}
    return nh3.Cleaner(
        tags=set(f"{TEXT_TAGS} {TABLE_TAGS} {MATHS_TAGS}".split()),
        attributes=attributes,
        url_schemes={"http", "https", "mailto"},
        link_rel="noopener noreferrer nofollow",
    )


def _keep_indentation(state: StateCore) -> None:
    for token in state.tokens:
        if token.type == "inline":
            token.content = re.sub(r"(?<=\n)[ \t]+", lambda run: "\xa0" * len(run[0].expandtabs(4)), token.content)


def _not_emphasis(state: StateInline, silent: bool) -> bool:
    found = NOT_EMPHASIS.match(state.src, state.pos, state.posMax)
    if found:
        state.pending += "" if silent else found[0]
        state.pos = found.end()
    return found is not None


def _with_addresses_linked(renderer: Any, tokens: Sequence[Token], index: int, *_: Any) -> str:
    # Text at a deeper level may be inside a link already.
    text = tokens[index].content
    return escape(text) if tokens[index].level else urlize(text, autoescape=True)


def _fit_into_page(state: StateCore) -> None:
    levels = sorted({token.tag for token in state.tokens if token.type == "heading_open"})
    for token in state.tokens:
        if token.tag in levels:
            token.tag = f"h{min(6, state.env['top_heading'] + levels.index(token.tag))}"
        # The site's content security policy allows no inline style.
        if alignment := token.attrs.pop("style", None):
            token.attrs["class"] = str(alignment).replace("text-align:", "align-")
        for child in token.children or ():
            _point_at_files(child, state.env["files"])


def _point_at_files(token: Token, files: Mapping[str, str]) -> None:
    if token.type not in ("link_open", "image"):
        return
    attribute = "src" if token.type == "image" else "href"
    target = str(token.attrs.pop(attribute))
    if address := files.get(unquote(target)):
        token.attrs[attribute] = address
    elif token.type == "image":
        token.type, token.content = "text", f"[{token.content or unquote(target)[:200]}]"
    elif ELSEWHERE.match(target):
        token.attrs[attribute] = target


def _formula(renderer: Any, tokens: Sequence[Token], index: int, *_: Any) -> str:
    latex, inline = tokens[index].content.strip(), tokens[index].type == "math_inline"
    shown = _mathml(latex, "inline" if inline else "block") or f"<code>{escape(latex)}</code>"
    if inline:
        return shown
    tag = "div" if tokens[index].block else "span"
    return f'<{tag} class="formula" tabindex="0">{shown}</{tag}>'


def _mathml(latex: str, display: str) -> str | None:
    if len(latex) > MAX_FORMULA_CHARACTERS or DEFINES_A_MACRO.search(latex):
        return None
    try:
        mathml = convert(latex, display=display)
    except Exception:  # The converter's errors share no base class.
        return None
    # The converter passes on what \text{} holds unescaped, so a formula is cleaned to MathML alone.
    return re.sub(rf"<(?!/?({MATHS_TAGS.replace(' ', '|')})[ />])", "&lt;", mathml)


def _code(renderer: Any, tokens: Sequence[Token], index: int, *_: Any) -> str:
    code, language = tokens[index].content, tokens[index].info.strip().partition(" ")[0]
    try:
        lexer = get_lexer_by_name(language if len(code) <= MAX_HIGHLIGHTED_CHARACTERS else "text", stripnl=False)
    except ClassNotFound:
        lexer = get_lexer_by_name("text", stripnl=False)
    # A block that scrolls sideways must be reachable by keyboard.
    return (
        f'<pre class="highlight" tabindex="0"><code>{highlight(code, lexer, HtmlFormatter(nowrap=True))}</code></pre>'
    )
