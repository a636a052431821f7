"""What happened to an assignment. The sender is the Assignment class, and each carries `assignment`."""

from django.dispatch import Signal

# For host projects. Sent after the commit, with `versions`: a queryset of the GradeVersion rows that were released.
grades_released = Signal()

# The rest are sent inside the transaction of their cause, so that what a receiver writes commits with it.
# A receiver only writes rows or enqueues a job.
assignment_closed = Signal()
ratings_changed = Signal()
authors_changed = Signal()
settings_changed = Signal()  # names. Only for an assignment with a plan.
run_finished = Signal()  # run
run_failed = Signal()  # run
releasing = Signal()  # students: a queryset of the StudentGrade rows. Sent before any grade moves.
grades_changed = Signal()  # entry, and versions as for grades_released. The students' are `entry.student_versions`.
work_handed_in = Signal()  # submission: handed in here, or changed
review_submitted = Signal()  # review: a peer review that was written here
work_stuck = Signal()  # submission: self-paced work whose author has waited too long for reviews
appeal_changed = Signal()  # appeal: made, or answered
comments_flagged = Signal()  # flags: a queryset of the new Flag rows

# The sender is the Rater class, with `person`, whose role, section or `active` may have changed.
person_changed = Signal()
# The sender is the Rater class, with `account`: a user who was erased from a course, for a host to delete if it will.
account_unlinked = Signal()
