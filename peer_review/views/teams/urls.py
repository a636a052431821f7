from django.urls import path

from peer_review.views.prefixes import ASSIGNMENT, MY_ASSIGNMENT
from peer_review.views.teams import forming, ratings, student

urlpatterns = [
    path(ASSIGNMENT + "teams/", forming.teams, name="teams"),
    path(ASSIGNMENT + "teams/ratings/", ratings.table, name="team_ratings"),
    path(ASSIGNMENT + "teams/ratings/<int:submission>/<int:person>/", ratings.count, name="count_team_ratings"),
    path(MY_ASSIGNMENT + "team/", student.team, name="my_team"),
]
