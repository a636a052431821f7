"""From a real class's ratings file to a student reading their grade, in Chromium and with a real worker."""

import csv
import io
import subprocess
import sys
from decimal import Decimal
from pathlib import Path

import pytest
from django.contrib.auth import get_user_model
from playwright.sync_api import expect

from tests.support import real_data

pytestmark = pytest.mark.browser

ASSIGNMENT, STUDENT = "dsA_hw1", "u0008"


def click(page, name, role="button"):
    page.get_by_role(role, name=name, exact=True).first.click()


def test_a_real_class_is_uploaded_closed_graded_released_and_read(page, worker, tmp_path):
    path = real_data("classes/scpa-a/ratings.csv")
    ratings = list(csv.DictReader(path.read_text().splitlines()))
    get_user_model().objects.create_superuser("instructor", password="a test password")

    page.goto("/")
    page.locator("[name=username]").fill("instructor")
    page.locator("[name=password]").fill("a test password")
    click(page, "Sign in")
    click(page, "New course", "link")
    page.get_by_label("Course title").fill("Data Structures")
    click(page, "Create the course")

    click(page, "New assignment", "link")
    click(page, "Upload ratings", "link")
    page.get_by_label("Ratings file").set_input_files(path)
    click(page, "Continue")
    page.get_by_label("Lowest score").fill("0")
    page.get_by_label("Highest score").fill("10")
    click(page, "Import")

    roster = tmp_path / "roster.csv"
    roster.write_text("id,name\n" + "".join(f"{id_},Student {id_}\n" for id_ in {row["rater"] for row in ratings}))
    click(page, "Data Structures", "link")
    click(page, "People", "link")
    click(page, "Upload a roster", "link")
    page.get_by_label("Roster file").set_input_files(roster)
    click(page, "Continue")
    click(page, "Import")
    with page.expect_download() as download:
        click(page, "Download sign-in links")
    links = csv.DictReader(Path(download.value.path()).read_text("utf-8-sig").splitlines())
    link = next(row["link"] for row in links if row["id"] == STUDENT)

    click(page, "Assignments", "link")
    click(page, ASSIGNMENT, "link")
    click(page, "Match students to submissions", "link")
    click(page, "Match by submission id")
    click(page, "Overview", "link")
    click(page, "Close and grade")
    click(page, "Release without checking", "link")
    click(page, "Release to students")
    expect(page.get_by_role("status").first).to_contain_text("Released")
    click(page, "Sign out")

    page.goto(link)
    click(page, f"Continue as Student {STUDENT}")
    click(page, ASSIGNMENT, "link")
    shown = Decimal(page.locator(".result strong").inner_text())
    page.get_by_text("How your grade was worked out").click()
    steps = page.locator(".steps tbody td").all_inner_texts()
    assert sum(Decimal(step.replace("−", "-")) for step in steps) == shown

    alone = tmp_path / "alone.csv"
    alone.write_text(
        "".join(line for line in path.read_text().splitlines(True) if line.startswith(("assignment", ASSIGNMENT)))
    )
    command = [Path(sys.executable).with_name("consensus-grading"), "grade", alone, "--scale", "0", "10"]
    printed = csv.DictReader(io.StringIO(subprocess.check_output(command, text=True)))
    expected = next(row["grade"] for row in printed if row["submission"] == f"{ASSIGNMENT}_{STUDENT}")
    assert float(shown) == pytest.approx(float(expected), abs=0.0051)
