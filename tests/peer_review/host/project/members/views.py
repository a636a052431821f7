from django.conf import settings
from django.contrib import admin
from django.contrib.auth import login
from django.http import JsonResponse
from rest_framework.settings import DEFAULTS, api_settings

import peer_review
from members import grading
from members.models import Member
from peer_review import host
from peer_review.models import Assignment


def grade(request):
    teacher, *students = (Member.objects.create(number=number) for number in ("t", "s1", "s2", "s3"))
    return JsonResponse({"page": grading.grade_essays(teacher, students).get_absolute_url()})


def release(request):
    try:
        host.release_grades(Assignment.objects.get())
    except host.Refused:
        return JsonResponse({})
    return JsonResponse(dict(Member.objects.exclude(grade=None).values_list("number", "grade")))


def be(request, number):
    login(request, Member.objects.get(number=number))
    return JsonResponse({})


def own_globals(request):
    return JsonResponse(
        {
            "package": peer_review.__file__,
            "changed_rest_settings": [name for name in DEFAULTS if name in api_settings.user_settings],
            "authentication": [each.__name__ for each in api_settings.DEFAULT_AUTHENTICATION_CLASSES],
            "admin": [str(admin.site.site_header), str(admin.site.site_title)],
            "cookies": [settings.SESSION_COOKIE_SAMESITE, settings.CSRF_COOKIE_SAMESITE],
            "forms": settings.FORM_RENDERER,
        }
    )
