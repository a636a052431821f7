"""The site's analysis of one large assignment's comments, by real Celery workers on a fresh SQLite database.

python benchmarks/comment_workers.py [COMMENTS [WORKERS ...]]

Linux only, for each worker's peak memory. Run it on a quiet machine: the times are by the clock.
"""

import os
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from random import Random

import django
import polars as pl

from consensus_grading import Scale
from consensus_grading.comments.simulate import simulate_comment
from consensus_grading.simulation import simulate_class


def graded_assignment(count):
    from peer_review.domain import jobs
    from peer_review.domain.assignments import create_assignment, single_score
    from peer_review.domain.courses import create_course
    from peer_review.domain.grading import close_assignment
    from peer_review.domain.intake import add_ratings
    from peer_review.models import SYSTEM, Job

    rng = Random(0)
    ratings = simulate_class(count // 5, 5, scale=Scale(0, 10), seed=0).ratings
    comments = pl.Series([simulate_comment(score / 10, rng) for score in ratings["score"]])
    assignment = create_assignment(
        create_course("Simulated", slug="simulated"), "Essay", single_score(0, 10), by=SYSTEM
    )
    add_ratings(assignment, ratings.select("submission", "rater", "score", comment=comments), by=SYSTEM)
    close_assignment(assignment, by=SYSTEM)
    jobs.run_next()
    Job.objects.all().delete()
    return assignment


def peak_megabytes(process):
    return int(re.search(r"VmHWM:\s+(\d+)", Path(f"/proc/{process.pid}/status").read_text())[1]) // 1024


def cpu_seconds(process):
    fields = Path(f"/proc/{process.pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def analyse(assignment, workers, label):
    from peer_review.domain.flags.analysis import analyse_again
    from peer_review.models import SYSTEM
    from peer_review.models.flags import Analysis

    analysis = Analysis.objects.filter(assignment=assignment)

    def wait_while(**state):
        while analysis.filter(state="running", **state).exists():
            time.sleep(0.2)
        return time.monotonic() - start, sum(map(cpu_seconds, workers)) - idle

    start, idle = time.monotonic(), sum(map(cpu_seconds, workers))
    analyse_again(assignment, by=SYSTEM)
    wait_while(chunks=0)
    _clock, reading_cpu = wait_while(waiting__0__isnull=False)
    clock, cpu = wait_while()
    assert analysis.get().state == "done", analysis.get().error
    figures = f"{clock:8.1f}{cpu:8.1f}{cpu - reading_cpu:11.1f}{max(map(peak_megabytes, workers)):9}"
    print(f"{label:12}{len(workers):8}{figures}{assignment.flags.count():8}", flush=True)


def main(count=100_000, *worker_counts):
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(DJANGO_SETTINGS_MODULE="peer_review.site.settings", PEER_REVIEW_DATA_DIR=folder)
        os.environ.pop("DATABASE_URL", None)
        os.environ.pop("CELERY_BROKER_URL", None)
        command = [sys.executable, "-m", "peer_review.site.command"]
        subprocess.run([*command, "migrate", "--verbosity=0"], check=True)
        django.setup()
        from peer_review.models.flags import Reading

        assignment = graded_assignment(count)
        print(f"{'pass':12}{'workers':>8}{'clock':>8}{'CPU':>8}{'last step':>11}{'peak MB':>9}{'flags':>8}")
        for number in worker_counts or (1, 2):
            Reading.objects.all().delete()
            assignment.flags.all().delete()
            workers = [subprocess.Popen([*command, "worker"]) for _ in range(number)]
            try:
                time.sleep(5)
                analyse(assignment, workers, "first")
                analyse(assignment, workers, "again")
            finally:
                for worker in workers:
                    worker.kill()
                    worker.wait()


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
