import io
import json

import av
import pikepdf
import pytest
import xlsxwriter
from PIL import Image
from python_calamine import CalamineWorkbook

from peer_review.documents.anonymising import anonymise
from peer_review.documents.archives import members, zipped
from peer_review.documents.names import found_in, gives_away
from peer_review.documents.rendering import render
from tests.peer_review.documents.samples import AUTHOR, made, photo, recording

SURNAME = "Quillfeather"


def everything_in_pdf(data):
    """With its objects and streams unpacked, and without the zeros of UTF-16."""
    with pikepdf.open(io.BytesIO(data)) as pdf:
        found = [data]
        for each in pdf.objects:
            if isinstance(each, pikepdf.Stream):
                found.append(each.read_bytes())
            elif isinstance(each, pikepdf.Dictionary):
                found += [bytes(value) for value in each.values() if isinstance(value, pikepdf.String)]
    return b" ".join(found).replace(b"\0", b"")


def with_indirect_author():
    saved = io.BytesIO()
    with pikepdf.open(io.BytesIO(made("essay.pdf"))) as pdf:
        pdf.docinfo.Author = pdf.make_indirect(pikepdf.String(SURNAME))
        pdf.pages[0].obj.Metadata = pdf.make_stream(f"<dc:creator>{SURNAME}</dc:creator>".encode())
        pdf.save(saved, object_stream_mode=pikepdf.ObjectStreamMode.generate)
    return saved.getvalue()


@pytest.mark.parametrize("make", [lambda: made("essay.pdf"), lambda: made("report.pdf"), with_indirect_author])
def test_a_pdf_loses_its_author_and_keeps_its_text(make):
    original = make()
    copy = anonymise("a.pdf", original, AUTHOR)
    assert SURNAME.encode() in everything_in_pdf(original)
    assert SURNAME.encode() not in everything_in_pdf(copy)
    assert render("a.pdf", copy).parts == render("a.pdf", original).parts


@pytest.mark.parametrize("name", ["report.docx", "report.odt"])
def test_a_document_loses_the_names_in_its_properties_comments_and_tracked_changes(name):
    before, after = dict(members(made(name))), dict(members(anonymise(name, made(name), AUTHOR)))
    assert sum(SURNAME.encode() in content for content in before.values()) >= 2
    assert list(before) == list(after)
    whole = b"".join(content for path, content in after.items() if path.endswith(".xml"))
    assert SURNAME.encode() not in whole
    assert b'"ZQ"' not in whole and b">ZQ<" not in whole
    assert b"Check the dates." in whole and b"for three mornings" in whole


def test_a_workbook_loses_its_author_and_still_opens():
    saved = io.BytesIO()
    with xlsxwriter.Workbook(saved) as book:
        book.set_properties({"author": SURNAME, "manager": SURNAME})
        sheet = book.add_worksheet()
        sheet.write_string(0, 0, "The work")
        sheet.write_comment(0, 0, "A note", {"author": SURNAME})
    copy = anonymise("a.xlsx", saved.getvalue(), AUTHOR)
    assert not [path for path, content in members(copy) if SURNAME.encode() in content]
    sheet = CalamineWorkbook.from_filelike(io.BytesIO(copy)).get_sheet_by_index(0, load_merged_cells=False)
    assert sheet.to_python() == [["The work"]]


def test_a_photograph_keeps_only_which_way_is_up():
    copy = anonymise("image.jpg", photo(t315=SURNAME, t274=6), AUTHOR)
    assert SURNAME.encode() not in copy
    assert dict(Image.open(io.BytesIO(copy)).getexif()) == {274: 6}
    assert 'width="20" height="40"' in render("image.jpg", copy).parts[0].html


@pytest.mark.parametrize(
    ("kind", "mode"), [("PNG", "RGBA"), ("PNG", "P"), ("GIF", "P"), ("WEBP", "RGB"), ("JPEG", "CMYK")]
)
def test_every_kind_of_picture_loses_its_tags_and_is_shown(kind, mode):
    saved, exif = io.BytesIO(), Image.Exif()
    exif[315] = SURNAME
    Image.new(mode, (40, 20)).save(saved, kind, exif=exif, comment=SURNAME)
    copy = anonymise(f"a.{kind}", saved.getvalue(), AUTHOR)
    assert SURNAME.encode() in saved.getvalue()
    assert SURNAME.encode() not in copy
    assert len(render(f"a.{kind}", copy).pictures) == 1


def test_a_zip_keeps_its_source_names_and_loses_its_author():
    files = {
        "quillfeather-hw1/main.py": b"import util",
        "quillfeather-hw1/util.py": b"",
        "quillfeather-hw1/Zelda notes.pdf": made("essay.pdf"),
        "quillfeather-hw1/broken.pdf": b"not a PDF",
        "quillfeather-hw1/.git/config": SURNAME.encode(),
        "../outside.txt": b"x",
    }
    copy = dict(members(anonymise("a.zip", zipped(files.items()), AUTHOR)))
    inside = ["main.py", "util.py", "renamed-2.pdf", "broken.pdf"]
    assert list(copy) == [*(f"renamed-1/{name}" for name in inside), "outside.txt"]
    assert SURNAME.encode() not in everything_in_pdf(copy["renamed-1/renamed-2.pdf"])


@pytest.mark.parametrize(
    ("name", "identities", "expected"),
    [
        ("zquillfeather_hw1", AUTHOR, True),
        ("ZeldaLab2", AUTHOR, True),
        ("hw1-20231187", AUTHOR, True),
        ("zq77", AUTHOR, True),
        ("WuLab2", ["Li Wu"], True),
        ("joao_tp1", ["João da Silva"], True),
        ("王伟作业", ["王伟"], True),
        ("linked_list", ["Li Wu", "7"], False),
        ("base_de_dados", ["João de Sá"], False),
        ("main", AUTHOR, False),
    ],
)
def test_whether_a_file_name_gives_the_author_away(name, identities, expected):
    assert gives_away(name, identities) == expected


@pytest.mark.parametrize(
    ("text", "identities", "expected"),
    [
        ("# by zelda\nquillfeather", AUTHOR, "Zelda Quillfeather"),
        ("QUILLFEATHER 2", AUTHOR, "Quillfeather"),
        ("Student number: 20231187.", AUTHOR, "20231187"),
        ("Error in /Users/zq7/Desktop/lab.R", AUTHOR, "zq7"),
        ("It will mark the end. Page 7.", ["Will Mark-Ito", "7"], ""),
    ],
)
def test_a_name_is_found_in_a_text(text, identities, expected):
    assert found_in(text, identities) == expected


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("/home/zquillfeather/lab/data.csv", "/home/user/lab/data.csv"),
        ("/Users/zq7/Desktop/data.csv", "/Users/user/Desktop/data.csv"),
        (r"C:\Users\Zé Q\lab", r"C:\Users\user\lab"),
        (r"C:\\Users\\zq7", r"C:\\Users\\user"),
        ("/home/about/ and /Users/Edit/5", "/home/about/ and /Users/Edit/5"),
    ],
)
def test_a_path_loses_its_user_in_code_in_a_notebook_and_in_a_zip(path, expected):
    code, clean = (f'read("{each}")  # '.encode() + b"caf\xe9\r\n" for each in (path, expected))
    assert anonymise("lab.py", code, AUTHOR) == clean
    assert dict(members(anonymise("lab.zip", zipped([("lab.R", code)]), AUTHOR))) == {"lab.R": clean}
    notebook = json.dumps({"cells": [{"cell_type": "code", "source": [], "outputs": [{"text": [path]}]}]})
    assert json.loads(anonymise("lab.ipynb", notebook.encode(), AUTHOR))["cells"][0]["outputs"][0]["text"] == [expected]
    assert not found_in(expected, AUTHOR)


def test_a_notebook_loses_who_ran_it_and_still_runs():
    cell = {"cell_type": "code", "source": ["print('é')"], "outputs": [], "metadata": {"tags": ["answer"]}}
    plain = {"cells": [cell], "metadata": {"kernelspec": {"name": "python3"}}, "nbformat": 4}
    saved = plain | {
        "cells": [cell | {"metadata": cell["metadata"] | {"executionInfo": {"user": {"displayName": AUTHOR[0]}}}}],
        "metadata": plain["metadata"] | {"authors": [{"name": AUTHOR[0]}], "colab": {"name": f"{SURNAME}.ipynb"}},
    }
    assert json.loads(anonymise("a.ipynb", json.dumps(saved).encode(), ())) == plain


def played(data):
    with av.open(io.BytesIO(data)) as file:
        frames = [(getattr(frame, "rotation", 0), frame.to_ndarray().tobytes()) for frame in file.decode()]
        return sorted(frames)


@pytest.mark.parametrize(
    ("name", "encoding"),
    [
        ("a.wav", "wav pcm_s16le"),
        ("a.flac", "flac flac"),
        ("a.mp3", "mp3 mp3"),
        ("a.opus", "ogg libopus"),
        ("a.m4a", "ipod aac"),
        ("a.mp4", "mp4 aac h264"),
        ("a.mov", "mov aac hevc"),
        ("a.webm", "webm libopus libvpx"),
        ("from-a-browser.webm", "matroska libopus h264"),
        ("misnamed.mp3", "webm libopus"),
    ],
)
def test_a_recording_loses_its_tags_and_plays_the_same(name, encoding):
    original = recording(*encoding.split())
    copy = anonymise(name, original, ())
    assert (SURNAME.encode() in original, SURNAME.encode() in copy) == (True, False)
    assert played(copy) == played(original)
    assert (b"hvc1" in copy) == ("hevc" in encoding)


def test_tags_that_are_not_utf8_go_too():
    original = recording("wav", "pcm_s16le").replace(b"Quill", b"Qu\xedll")
    assert b"feather" not in anonymise("a.wav", original, ())


def test_a_playlist_is_not_followed(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "other.wav").write_bytes(recording("wav", "pcm_s16le"))
    with pytest.raises(av.FFmpegError):
        anonymise("a.wav", b"ffconcat version 1.0\nfile other.wav\n", ())
