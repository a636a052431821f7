import random
import re
from pathlib import Path

import pytest
from django.core.exceptions import ValidationError
from django.utils import translation

import peer_review
from peer_review.models import Assignment
from peer_review.views.forms import field_of
from peer_review.views.numbers import NumberField, WholeNumberField
from peer_review.views.reviewing.rubric_forms import parse_levels


@pytest.mark.parametrize("language", ["en", "pt"])
def test_either_decimal_mark_is_read_in_either_language(language):
    typed = {"6,5": 6.5, "6.5": 6.5, " 10 ": 10, ",5": 0.5, "−2,25": -2.25, "0,125": 0.125, "0.125": 0.125}
    with translation.override(language):
        assert {text: NumberField().clean(text) for text in typed} == typed
        assert WholeNumberField().clean("3,0") == 3
        assert field_of(Assignment, "weight").clean("1,5") == 1.5
        for text in ("1,000.5", "1.000,5", "6,5,1", "6 5", "nan", ","):
            with pytest.raises(ValidationError):
                NumberField().clean(text)
        for text in ("6,5", "1.000", "1,000"):
            with pytest.raises(ValidationError):
                WholeNumberField().clean(text)


@pytest.mark.parametrize(("language", "own", "other"), [("en", "1.500", "1,500"), ("pt", "1,500", "1.500")])
def test_a_mark_that_may_separate_thousands_is_asked_about(language, own, other):
    with translation.override(language):
        assert NumberField().clean(own) == 1.5
        with pytest.raises(ValidationError, match=f"{own[:3]} .+ 1500"):
            NumberField().clean(other)
        with pytest.raises(ValidationError, match="1500"):
            parse_levels(f"{other}: Good")


@pytest.mark.parametrize("language", ["en", "pt"])
def test_what_a_box_shows_is_read_back_unchanged(language, settings):
    settings.USE_THOUSAND_SEPARATOR = True
    chance, field = random.Random(0), NumberField()
    with translation.override(language):
        for _ in range(500):
            number = round(chance.uniform(-1, 1) * 10 ** chance.randint(-6, 6), chance.randint(0, 9))
            assert field.clean(field.widget.format_value(number)) == number


def test_no_form_uses_the_browsers_number_box():
    """Use NumberField or WholeNumberField, from peer_review.views.numbers."""
    box = re.compile(r'forms\.(Float|Integer|Decimal)Field\((?!widget=forms.Hidden)|NumberInput|type="number"')
    package = Path(peer_review.__file__).parent
    sources = [*package.rglob("*.py"), *package.rglob("*.html")]
    assert [path.name for path in sources if box.search(path.read_text("utf-8"))] == ["numbers.py"]
