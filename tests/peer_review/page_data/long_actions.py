def make_rows(cast, assignment, values):
    action = cast.course.long_actions.create(
        kind="import",
        assignment_key=assignment.pk,
        actor_kind="person",
        actor_key=cast.instructor.pk,
        back=cast.url("import_ratings"),
        state="failed",
        problem=f"Row 2: {cast.students[1].name} is not a score.",
    )
    return {"action": action.pk}
