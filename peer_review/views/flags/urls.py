from django.urls import path

from peer_review.views.flags import language, queue

_FLAGS = "courses/<slug:course>/assignments/<int:assignment>/flags/"

urlpatterns = [
    path(_FLAGS, queue.queue, name="flags"),
    path(_FLAGS + "<int:flag>/", queue.decide, name="decide_flag"),
    path(_FLAGS + "all/", queue.decide_many, name="decide_flags"),
    path(_FLAGS + "language/", language.overview, name="comment_language"),
    path(_FLAGS + "analyse/", language.analyse, name="analyse_comments"),
    path(_FLAGS + "progress/", language.progress, name="comment_progress"),
]
