"""Word's equations (Office Math, ECMA-376 part 1, 22.1) as MathML, which browsers draw."""

import re
from collections.abc import Callable
from html import escape
from typing import Any

M = "{http://schemas.openxmlformats.org/officeDocument/2006/math}"
W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
TOKEN = re.compile(r"(?P<mn>\d+(?:\.\d+)?)|(?P<mi>[^\W\d_]+)|(?P<mo>\S)")
# Constructs that differ from MathML's only in their names: its element, and Word's arguments in its order.
ALIKE = {
    "sSub": ("msub", "e", "sub"),
    "sSup": ("msup", "e", "sup"),
    "sSubSup": ("msubsup", "e", "sub", "sup"),
    "limLow": ("munder", "e", "lim"),
    "limUpp": ("mover", "e", "lim"),
}
INTEGRALS = "∫∬∭∮∯∰"
# Word gives an accent as a combining mark, which a browser would draw beside the letter.
ACCENTS = str.maketrans("\u0300\u0301\u0302\u0303\u0304\u0305\u0307\u0308\u20d7", "\u0060\u00b4\u02c6\u02dc¯‾˙¨→")


def mathml(equation: Any) -> str:
    """Of an `oMath` element. The document supplies only escaped text, and no tag or attribute."""
    if equation.getparent().tag == f"{M}oMathPara":
        return f'<span class="formula" tabindex="0"><math display="block">{_row(equation)}</math></span>'
    return f"<math>{_row(equation)}</math>"


def _row(element: Any) -> str:
    return f"<mrow>{''.join(map(_construct, () if element is None else element))}</mrow>"


def _construct(element: Any) -> str:
    name = str(element.tag).removeprefix(M)
    if name in ALIKE:
        return _element(ALIKE[name][0], *_arguments(element, *ALIKE[name][1:]))
    if name in SPECIAL:
        return SPECIAL[name](element)
    # Properties and tracked deletions show nothing. Anything else, such as a box, shows what it holds.
    return "" if name.endswith("Pr") or name in (f"{W}del", f"{W}moveFrom") else _row(element)


def _element(tag: str, *children: str) -> str:
    return f"<{tag}>{''.join(children)}</{tag}>"


def _operator(sign: str) -> str:
    return _element("mo", escape(sign)) if sign else ""


def _arguments(element: Any, *names: str) -> list[str]:
    return [_row(element.find(M + name)) for name in names]


def _property(element: Any, name: str, default: str = "", if_bare: str = "") -> str:
    found = element.find(f"{element.tag}Pr/{M}{name}")
    return default if found is None else str(found.get(f"{M}val", if_bare))


def _run(run: Any) -> str:
    text = "".join(each.text or "" for each in run.iter(f"{M}t", f"{W}t"))
    if _property(run, "nor", if_bare="1") in ("1", "on", "true"):
        return _element("mtext", escape(text).replace(" ", "\N{NO-BREAK SPACE}"))
    # Upright letters are a name such as "sin". Others are a product of variables.
    is_name = _property(run, "sty") in ("p", "b")
    tokens = "".join(
        _element(str(found.lastgroup), escape(token))
        for found in TOKEN.finditer(text)
        for token in (found[0] if found["mi"] and not is_name else [found[0]])
    )
    # Only a delimiter's brackets grow with what stands beside them.
    return re.sub(r"<mo>(?=[][(){}|])", '<mo stretchy="false">', tokens)


def _fraction(element: Any) -> str:
    bar = ' linethickness="0"' if _property(element, "type") == "noBar" else ""
    return f"<mfrac{bar}>{''.join(_arguments(element, 'num', 'den'))}</mfrac>"


def _delimited(element: Any) -> str:
    inner = _operator(_property(element, "sepChr", "|")).join(map(_row, element.findall(f"{M}e")))
    ends = _property(element, "begChr", "("), _property(element, "endChr", ")")
    return _element("mrow", _operator(ends[0]), inner, _operator(ends[1]))


def _large_operator(element: Any) -> str:
    sign = _property(element, "chr", "∫")
    limited = _element(
        "msubsup" if sign in INTEGRALS else "munderover", _operator(sign or "∫"), *_arguments(element, "sub", "sup")
    )
    return _element("mrow", limited, *_arguments(element, "e"))


def _marked(element: Any, sign: str, position: str) -> str:
    tag, attribute = ("mover", "accent") if position == "top" else ("munder", "accentunder")
    return f'<{tag} {attribute}="true">{_row(element.find(M + "e"))}{_operator(sign)}</{tag}>'


def _table(rows: list[list[Any]]) -> str:
    return _element("mtable", *(_element("mtr", *(_element("mtd", _row(cell)) for cell in row)) for row in rows))


SPECIAL: dict[str, Callable[[Any], str]] = {
    "r": _run,
    "f": _fraction,
    "d": _delimited,
    "nary": _large_operator,
    "rad": lambda each: _element("mroot", *_arguments(each, "e", "deg")),
    "func": lambda each: _element("mrow", '<mspace width="0.17em"></mspace>'.join(_arguments(each, "fName", "e"))),
    "sPre": lambda each: _element("msubsup", _row(None), *_arguments(each, "sub", "sup")) + _row(each.find(f"{M}e")),
    "acc": lambda each: _marked(each, _property(each, "chr", "\u0302").translate(ACCENTS), "top"),
    "bar": lambda each: _marked(each, "‾", _property(each, "pos")),
    "groupChr": lambda each: _marked(each, _property(each, "chr", "⏟"), _property(each, "pos")),
    "m": lambda each: _table([row.findall(f"{M}e") for row in each.findall(f"{M}mr")]),
    "eqArr": lambda each: _table([[line] for line in each.findall(f"{M}e")]).replace(_operator("&"), ""),
}
