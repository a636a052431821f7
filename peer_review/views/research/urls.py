from django.urls import path

from peer_review.views.prefixes import ASSIGNMENT
from peer_review.views.research import pages

urlpatterns = [path(ASSIGNMENT + "research/", pages.tools, name="research")]
