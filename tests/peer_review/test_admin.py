from django.contrib import admin
from django.urls import reverse
from django.utils.functional import Promise


def test_every_list_opens_and_its_name_and_every_label_can_be_translated(cast, admin_client):
    cast.released()
    for model, shown in admin.site._registry.items():
        if (meta := model._meta).app_label == "peer_review":
            assert admin_client.get(reverse(f"admin:peer_review_{meta.model_name}_changelist")).status_code == 200
            fields = [each for each in (*meta.fields[1:], *meta.many_to_many) if each.editable]
            labels = [each.verbose_name for each in fields if not shown.fields or each.name in shown.fields]
            headings = [each.verbose_name for each in meta.fields[1:] if each.name in shown.list_display]
            names = [meta.verbose_name, meta.original_attrs["verbose_name_plural"], *headings, *labels]
            assert all(isinstance(name, Promise) for name in names), model


def test_the_admin_cannot_turn_a_students_link_into_an_instructors(cast, admin_client):
    student = cast.students[0]
    changes = {"external_id": "s1", "name": "Renamed", "role": "instructor"}
    assert admin_client.post(reverse("admin:peer_review_rater_change", args=[student.pk]), changes).status_code == 302
    student.refresh_from_db()
    assert (student.external_id, student.name, student.role) == ("s0", "Renamed", "student")
