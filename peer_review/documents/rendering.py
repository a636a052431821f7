"""Chooses how each kind of file is shown. A parser is imported only for a file that needs it."""

from dataclasses import replace

from peer_review.documents import limits
from peer_review.documents.archives import members
from peer_review.documents.bundle import Bundle, Part, Problem, Unshowable
from peer_review.documents.kinds import PICTURES, can_be_rendered, ending_of


def render(name: str, data: bytes) -> Bundle:
    bundle = Bundle()
    try:
        if ending_of(name) == ".zip":
            _add_archive(bundle, data)
        else:
            _add(bundle, _part(bundle, name, data))
    except Unshowable as refusal:
        return Bundle(problem=refusal.problem)
    return bundle


def _add(bundle: Bundle, part: Part) -> None:
    if sum(len(each.html) for each in (*bundle.parts, part)) > limits.MAX_HTML:
        raise Unshowable(Problem.TOO_LONG)
    bundle.parts.append(part)


def _add_archive(bundle: Bundle, data: bytes) -> None:
    files = sorted(members(data), key=lambda member: (member[0].count("/"), member[0].casefold()))
    if not files or len(files) > limits.MAX_LISTED:
        raise Unshowable(Problem.TOO_LONG if files else Problem.DAMAGED)
    for path, content in files:
        drawn = len(bundle.pictures)
        try:
            _add(bundle, replace(_part(bundle, path, content), name=path))
        except Exception:  # Each parser has errors of its own, and one file does not spoil the rest.
            del bundle.pictures[drawn:]
            bundle.parts.append(Part("", "", path))


def _part(bundle: Bundle, name: str, data: bytes) -> Part:
    ending = ending_of(name)
    if ending == ".pdf":
        from peer_review.documents.pdf import pdf_html

        return Part("pages", pdf_html(bundle, data))
    if ending == ".docx":
        from peer_review.documents.word import word_html

        return Part("markup", word_html(bundle, data))
    if ending in PICTURES:
        from peer_review.documents.pictures import add_picture

        return Part("picture", add_picture(bundle, data))
    if ending == ".zip" or not can_be_rendered(name):
        raise Unshowable(Problem.KIND)
    from peer_review.documents import text
    from peer_review.markup import render_markdown

    if ending == ".ipynb":
        return Part("markup", text.notebook_html(bundle, data))
    if ending == ".md":
        return Part("markup", str(render_markdown(text.decoded(data))))
    if ending == ".txt":
        return Part("text", text.plain_html(text.decoded(data)))
    return Part("code", text.code_html(name, text.decoded(data)))
