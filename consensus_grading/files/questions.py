"""What a file leaves unclear, as a question whose answers are reading options."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice

from consensus_grading.errors import InputError
from consensus_grading.files.options import Assume, Choice

MAX_TRIALS = 24
LARGE_FILE = 20_000  # Rows. Each trial reads them all, so fewer are made.
MAX_ADVICE = 4
MAX_FOLLOW_UPS = 2


@dataclass(frozen=True)
class Answer:
    text: str
    choices: tuple[Choice, ...]

    @classmethod
    def columns(cls, text: str, role: str, headings: Sequence[str]) -> "Answer":
        return cls(text, tuple(("column", f"{role}={heading}") for heading in headings or [""]))

    @classmethod
    def ignoring(cls, text: str, headings: Sequence[str]) -> "Answer":
        return cls(text, tuple(("ignore", heading) for heading in headings))

    @classmethod
    def assuming(cls, text: str, assumption: Assume) -> "Answer":
        return cls(text, (("assume", assumption.value),))


@dataclass(frozen=True)
class Question:
    text: str
    answers: Sequence[Answer] = ()  # The likeliest first.
    columns: Sequence[str] = ()  # Whose values help to answer it.


class Unclear(InputError):
    """The file cannot be read until someone answers. `others` are the faults that led to the question."""

    def __init__(self, question: Question, others: Sequence[str] = ()) -> None:
        self.question = question
        super().__init__([*others, question.text])


@dataclass(frozen=True)
class Advice:
    """An answer that was tried, together with those to any questions that followed it."""

    answer: Answer
    outcome: str


def tried_answers(question: Question, read: Callable[[Sequence[Choice]], str], rows: int = 0) -> list[Advice]:
    """The answers with which the file can be read. `read` says what it understood, or raises InputError."""
    trials = iter(range(MAX_TRIALS if rows < LARGE_FILE else MAX_ADVICE))

    def follow(answer: Answer, follow_ups: int) -> Iterator[Advice]:
        if next(trials, None) is None:
            return
        try:
            yield Advice(answer, read(answer.choices))
        except Unclear as error:
            for then in error.question.answers if follow_ups else ():
                if not set(then.choices) <= set(answer.choices):
                    both = replace(answer, text=f"{answer.text} {then.text}", choices=answer.choices + then.choices)
                    yield from follow(both, follow_ups - 1)
        except InputError:
            return

    each = (advice for answer in question.answers for advice in islice(follow(answer, MAX_FOLLOW_UPS), 2))
    return list(islice(each, MAX_ADVICE))
