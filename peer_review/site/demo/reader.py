"""The demo student's released work is a PDF, with its reviewers' comments in place."""

import io
import textwrap

import msgspec
import pikepdf
from django.core.files.base import ContentFile

from peer_review.domain.reviewing import attachments
from peer_review.models import Comment, Submission
from peer_review.models.places import Place
from peer_review.site.demo.course import Demo

TITLE = "The last bus (a simulated essay)"
PARAGRAPHS = (
    "The last bus to our village leaves at ten past six. I learnt this on my first day of work, at a quarter past, "
    "with a sandwich in one hand and no coat.",
    "The walk takes two hours. Everybody knows that walking is good for thinking. By the second bridge I had thought "
    "of nothing but my shoes, and by the third I had met four neighbours who make the same walk every night.",
    "We wrote to the bus company together. They sent a timetable. So now we share a car, and I know more about my "
    "neighbours than I had learnt in the nineteen years before.",
)
REMARKS = {
    "with a sandwich in one hand and no coat": "This detail sets the scene well. A good opening.",
    "Everybody knows that walking is good for thinking.": "This claim needs support.",
    "They sent a timetable.": "My favourite line. What had you asked for? One sentence of the letter would help.",
}


def _pdf() -> bytes:
    lines = [line for paragraph in PARAGRAPHS for line in ("", *textwrap.wrap(paragraph, 64))]
    drawing = f"BT /F 16 Tf 50 350 Td 17 TL ({TITLE}) Tj /F 12 Tf {' '.join(f'T* ({line}) Tj' for line in lines)} ET"
    pdf, saved = pikepdf.new(), io.BytesIO()
    page = pdf.add_blank_page(page_size=(420, 410))
    font = {"/Type": pikepdf.Name.Font, "/Subtype": pikepdf.Name.Type1, "/BaseFont": pikepdf.Name("/Times-Roman")}
    page.obj.Resources = pikepdf.Dictionary(Font=pikepdf.Dictionary(F=pikepdf.Dictionary(font)))
    page.obj.Contents = pdf.make_stream(drawing.encode())
    pdf.save(saved)
    return saved.getvalue()


def attach_essay(work: Submission) -> int:
    with attachments.stored([ContentFile(_pdf(), "essay.pdf")]) as files:
        attachments.attach(work, files)
    return files[0].pk


def add(demo: Demo) -> None:
    work = demo.released.submissions.get(authors=demo.students[0])
    work.text = ""
    work.save(update_fields=["text"])
    part, text = f"{attach_essay(work)}.0", " ".join((TITLE, *PARAGRAPHS))
    for review, (quote, remark) in zip(work.reviews.order_by("pk"), REMARKS.items(), strict=False):
        place = msgspec.to_builtins(Place(part, quote, text.index(quote), page=1))
        Comment.objects.create(review=review, place=place, text=remark, for_author=True)
