"""Source code, plain text, Markdown and notebooks."""

import base64
import json
import re
from html import escape
from typing import Any

from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import TextLexer, get_lexer_for_filename
from pygments.util import ClassNotFound

from peer_review.documents import limits
from peer_review.documents.bundle import Bundle, Problem, Unshowable
from peer_review.documents.foreign_html import cleaned
from peer_review.documents.pictures import add_picture
from peer_review.markup import render_markdown

TERMINAL_COLOUR = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")


def decoded(data: bytes) -> str:
    from charset_normalizer import from_bytes

    if len(data) > limits.MAX_HTML:
        raise Unshowable(Problem.TOO_LONG)
    match = from_bytes(data, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1, preemptive_behaviour=False)
    found = min(match, key=lambda each: "utf_8" not in each.could_be_from_charset, default=None)
    if found is None or "\0" in str(found):
        raise Unshowable(Problem.DAMAGED)
    return re.sub(r"\r\n?", "\n", str(found))


def code_html(name: str, code: str) -> str:
    if code.count("\n") > limits.MAX_LINES:
        raise Unshowable(Problem.TOO_LONG)
    try:
        lexer = get_lexer_for_filename(name, code, stripnl=False)
    except ClassNotFound:
        lexer = TextLexer(stripnl=False)
    # The formatter closes its elements at the end of each line.
    lines = highlight(code, lexer, HtmlFormatter(nowrap=True)).removesuffix("\n").split("\n")
    numbered = "".join(f'<span data-line="{number}">{line}\n</span>' for number, line in enumerate(lines, 1))
    return f'<pre class="highlight" tabindex="0"><code>{numbered}</code></pre>'


def plain_html(text: str) -> str:
    return f'<p class="as-typed">{escape(text)}</p>'


def notebook_html(bundle: Bundle, data: bytes) -> str:
    notebook = json.loads(data)
    ending = notebook.get("metadata", {}).get("language_info", {}).get("file_extension", ".py")
    blocks = []
    for cell in notebook["cells"]:
        source = "".join(cell["source"])
        if cell["cell_type"] == "markdown":
            blocks.append(str(render_markdown(source)))
        elif source:
            blocks.append(code_html(f"cell{ending}", source))
        blocks += [_output_html(bundle, output) for output in cell.get("outputs", ())]
    return "\n".join(blocks)


def _output_html(bundle: Bundle, output: dict[str, Any]) -> str:
    forms = output.get("data", {})
    if picture := forms.get("image/png") or forms.get("image/jpeg"):
        return add_picture(bundle, base64.b64decode("".join(picture)), "".join(forms.get("text/plain", ""))[:200])
    if "<table" in (html := "".join(forms.get("text/html", ""))):
        return cleaned(html)
    if markdown := forms.get("text/markdown") or forms.get("text/latex"):
        return str(render_markdown("".join(markdown)))
    text = "".join(output.get("text") or forms.get("text/plain", "")) or "\n".join(output.get("traceback", ()))
    return f'<pre class="output" tabindex="0">{escape(TERMINAL_COLOUR.sub("", text))}</pre>' if text else ""
