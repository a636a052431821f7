"""What a person's export holds of each table. Only what is listed here leaves, and a test fails on an unlisted table.

Leave out a column that points at a classmate or at their work, tells who reviewed whom, or shows an unreleased grade.
"""

from peer_review.models.rater_reports import DETAILS

# By model: the path from its rows to the person, and the columns that they get.
EXPORTED = {
    "Accommodation": ("student", "extra_days"),
    "Appeal": (
        "student",
        "submission_id text can_lower grade_before created_at regrade answer grade_after answered_at",
    ),
    "Comment": ("review__rater", "id review_id criterion_id place text for_author visibility"),
    "Draft": ("student", "assignment_id review_id assessed_id values saved_at"),
    "Extension": ("student", "assignment_id submit_by review_by"),
    "Flag": ("review__rater", "review_id comment_id reason dismissed created_at decided_at"),
    "HandIn": ("submission__authors", "submission_id changed_at locked returned changes"),
    "LanguageProfile": (
        "rater",
        "assignment_id comments argumentation presupposition modalization sentiment valuation",
    ),
    "LtiDelivery": ("rater", "column__assignment_id value state"),
    "LtiListing": ("rater", "context__external_id role"),
    "Notice": ("rater", "assignment_id kind address state created_at"),
    "OptionalReview": ("review__rater", "review_id created_at"),
    "OutsideId": ("rater", "source value"),
    "QueuedWork": ("submission__authors", "submission_id standing received finished_at"),
    "RaterResult": ("rater", " ".join(("assignment_id ratings bias bias_low bias_high competence label", *DETAILS))),
    "Rating": ("review__rater", "review_id criterion_id score low high"),
    "Reading": ("comment__review__rater", "comment_id argumentation presupposition modalization sentiment valuation"),
    "Report": ("student", "text created_at"),
    "RemovedReview": ("rater", "assignment_id optional"),
    "ReplacedComment": ("review__rater", "review_id criterion_id text"),
    "ReplacedScore": ("review__rater", "review_id criterion_id score"),
    "Review": ("rater", "id assignment_id kind state due_at submitted_at"),
    "ReviewingGrade": (
        "rater",
        "assignment_id released_asked released_done released_order_agreement released_helpfulness released_by_hand "
        "released_share released_weight",
    ),
    "StudentGradeVersion": ("grade__rater", "grade__assignment_id version state value entry__created_at"),
    "TeamMember": ("student", "assignment_id team team_name"),
    "TeamNote": ("student", "submission__assignment_id text"),
    "TeamRating": ("rater", "submission__assignment_id score"),
    "UnreadableReport": ("review__rater", "review_id note settled created_at"),
    "Vote": ("student", "value"),
}

# These have a part of their own in the export, which `export.py` writes.
EXPORTED_APART = {
    "Attachment",
    "AuditEntry",
    "Authorship",
    "Rater",
    "Submission",
}

NOT_EXPORTED = {
    # Grades leave only as the student's own page shows them, once released.
    "EssayPrediction",
    "Grade",
    "GradeVersion",
    "Override",
    "Result",
    "StudentGrade",
    # Made from their files, which they get.
    "Rendition",
    # About a classmate as much as about them.
    "KeptApart",
    # About the course or the site, and no one person.
    "Analysis",
    "ApiPlatform",
    "ApiToken",
    "Assignment",
    "Comparison",
    "Course",
    "Criterion",
    "Delivery",
    "ErasedId",
    "Export",
    "GradingRun",
    "Import",
    "Handout",
    "Job",
    "JoinLink",
    "LateRule",
    "LongAction",
    "LtiColumn",
    "LtiContext",
    "LtiInvitation",
    "LtiKey",
    "LtiLink",
    "LtiMergedPass",
    "LtiNonce",
    "LtiPassback",
    "LtiPlatform",
    "Overview",
    "Plan",
    "PlatformCourse",
    "Policy",
    "Pull",
    "PullSource",
    "Receipt",
    "Restoration",
    "SecondOpinion",
    "SharedValue",
    "StoredCount",
    "TeamRule",
    "Talk",
    "Upload",
    "Webhook",
}
