from django.urls import reverse


def test_the_admin_cannot_turn_a_students_link_into_an_instructors(cast, admin_client):
    student = cast.students[0]
    changes = {"external_id": "s1", "name": "Renamed", "role": "instructor"}
    assert admin_client.post(reverse("admin:peer_review_rater_change", args=[student.pk]), changes).status_code == 302
    student.refresh_from_db()
    assert (student.external_id, student.name, student.role) == ("s0", "Renamed", "student")
