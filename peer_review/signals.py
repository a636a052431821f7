"""What happened to an assignment. The sender is the Assignment class, and each carries `assignment`."""

from django.dispatch import Signal

# For host projects. Sent after the commit, with `versions`: a queryset of the GradeVersion rows that were released.
grades_released = Signal()

# The rest are sent inside the transaction of their cause, so that what a receiver writes commits with it.
# A receiver only writes rows or enqueues a job.
assignment_closed = Signal()
ratings_changed = Signal()
authors_changed = Signal()
run_finished = Signal()  # run
run_failed = Signal()  # run
releasing = Signal()  # students: a queryset of the StudentGrade rows. Sent before any grade moves.
grades_changed = Signal()  # entry, and versions as for grades_released. The students' are `entry.student_versions`.
comments_flagged = Signal()  # flags: a queryset of the new Flag rows

# The sender is the Rater class, with `person`, whose role, section or `active` may have changed.
person_changed = Signal()
# The sender is the Rater class, with `account`: a user who was erased from a course, for a host to delete if it will.
account_unlinked = Signal()
