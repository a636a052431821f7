from html.parser import HTMLParser

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from peer_review.markup import render_markdown


class Read(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += data


def test_headings_code_tables_and_maths_are_rendered():
    html = render_markdown(
        "# Task\n\n### Part\n\nShow $x^2 < 1$.\n\n$$\n\\frac{a}{b}\n$$\n\n```python\ndef f():\n    return 1\n```\n\n"
        "| a |\n| -: |\n| 1 |"
    )
    for part in ("<h3>Task</h3>", "<h4>Part</h4>", "<msup>", "<mo>&lt;</mo>", "<mfrac>", '<span class="k">def</span>'):
        assert part in html
    assert "def f():\n    return 1" in Read(html).text
    assert '<td class="align-right">' in html


@pytest.mark.parametrize(
    "text",
    [
        "It costs $5 or $10.",
        "Work out 2*3*4 in __init__ and my_long_name.",
        "Use the <b> and <script> tags if a < b & c.",
        "[1]: Smith",
        "Write &amp; for &.",
        "For example:\ndef f(x):\n    if x:\n        return 1",
    ],
)
def test_plain_text_reads_as_it_was_typed(text):
    assert Read(render_markdown(text, as_typed=True)).text.replace("\xa0", " ").strip() == text


def test_a_bare_address_in_typed_text_is_a_link():
    page = Read(render_markdown("Read https://a.org/x_y_z?a=1&b=2, main.py and [b.org](https://c.org).", as_typed=True))
    assert [found["href"] for tag, found in page.tags if tag == "a"] == ["https://a.org/x_y_z?a=1&b=2", "https://c.org"]


def test_only_the_files_that_were_named_are_loaded():
    text = "![A map](map.png) ![Spy](https://example.org/a.png) [data](<my data.csv>) [out](/sign-out/) <https://a.org>"
    page = Read(render_markdown(text, files={"map.png": "/files/1/", "my data.csv": "/files/2/"}))
    assert [found["src"] for tag, found in page.tags if tag == "img"] == ["/files/1/"]
    assert [found.get("href") for tag, found in page.tags if tag == "a"] == ["/files/2/", None, "https://a.org"]
    assert "[Spy]" in page.text


@pytest.mark.parametrize("latex", [r"\frac{", "{" * 900 + "}" * 900 + "^", r"\newcommand{\a}{\a\a}\a", "x+" * 2000])
def test_a_formula_that_cannot_be_set_is_shown_as_typed(latex):
    assert f"<code>{latex}</code>" in render_markdown(f"${latex}$")


def test_the_end_of_a_formula_is_sought_only_nearby():
    assert "<math" in render_markdown("$$\n" + "x\n" * 90 + "$$")
    assert "<math" not in render_markdown("$$x\n\n" + "Words.\n\n" * 60 + "y$$")


PIECES = [
    *("$", "$$", "\n", "\n\n", "```", "`", "[a]", "![a]", "(", ")", "{", "}", "|", "*", " ", '"', "# "),
    *(r"\text{", r"\href{", r"\style{", r"\color{", "<img src=/a onerror=b>", "<script>", "</math>", "<a href=/a>"),
    *("javascript:a", "//example.org/a", "data:image/png;base64,AA", r"$\text{<img/src=/a>}$"),
]


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=14).map("".join), st.booleans())
def test_nothing_runs_or_is_fetched(text, as_typed):
    for tag, attributes in Read(render_markdown(text, as_typed=as_typed)).tags:
        assert tag not in ("script", "img", "style")
        assert not [name for name in attributes if name in ("style", "src") or name.startswith("on")]
        assert attributes.get("href", "http").startswith("http")
