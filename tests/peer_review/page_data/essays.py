from django.utils import timezone

from peer_review.models.essays import EssayPrediction, SecondOpinion


def make_rows(cast, assignment, values):
    opinion = SecondOpinion.objects.create(
        assignment=assignment, state="useful", essays=40, kappa=0.6, typical_gap=1, read_at=timezone.now()
    )
    EssayPrediction.objects.bulk_create(
        EssayPrediction(opinion=opinion, submission_id=key, score=grade, predicted=1, gap=grade - 1, disagrees=True)
        for key, grade in assignment.grades.filter(value__isnull=False).values_list("submission", "value")
    )
    return {}
