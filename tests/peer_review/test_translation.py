"""The Portuguese catalogue. `make messages` brings it up to date."""

import shutil
from datetime import UTC, datetime

import polib
import pytest
from django.core.management import call_command
from django.utils import translation

from peer_review.domain.moments import spell_moment
from tests.support import ROOT, require

CATALOGUE = "peer_review/locale/pt/LC_MESSAGES/django"


def translations(catalogue):
    return {
        (entry.msgctxt, entry.msgid): entry.msgstr or entry.msgstr_plural for entry in catalogue.translated_entries()
    }


def test_every_message_in_the_source_is_translated_and_compiled(tmp_path, monkeypatch, settings):
    require(shutil.which("xgettext"), "GNU gettext is absent")
    for package in ("consensus_grading", "peer_review"):
        shutil.copytree(ROOT / package, tmp_path / package, ignore=shutil.ignore_patterns("__pycache__"))
    monkeypatch.chdir(tmp_path)
    settings.LOCALE_PATHS = [tmp_path / "peer_review" / "locale"]
    call_command("makemessages", locale=["pt"], ignore=["consensus_grading/*.html"], no_obsolete=True, verbosity=0)

    found = polib.pofile(f"{CATALOGUE}.po")
    assert [entry.msgid for entry in found if not entry.translated()] == []
    assert translations(found) == translations(polib.mofile(f"{ROOT / CATALOGUE}.mo"))


@pytest.mark.django_db
@pytest.mark.parametrize("asked", ["pt", "pt-BR", "pt-PT"])
def test_djangos_own_words_are_brazilian_like_ours(client, asked):
    page = client.get("/accounts/login/", headers={"Accept-Language": asked}).content.decode()
    assert "E-mail ou nome de usuário" in page
    assert "Senha" in page


def test_a_moment_is_written_as_in_brazil():
    with translation.override("pt-br"):
        assert spell_moment(datetime(2027, 1, 7, 23, 59, tzinfo=UTC)) == "Qui, 07/01/2027, 23:59 UTC"


def test_the_admin_keeps_its_own_sense_of_words_that_we_also_use():
    with translation.override("pt-br"):
        assert [translation.gettext(word) for word in ("Change", "All")] == ["Modificar", "Todos"]
