"""The usual spellings of column headings."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache

# Per role, best first. Each may be followed by one of the SUFFIXES.
SPELLINGS = {
    "assignment": "assignment, homework, task, activity, exercise, atividade, tarefa, tarea, devoir, aufgabe",
    "submission": "submission, essay, paper, work, item, project, entry, presentation, trabalho, redacao, entrega, "
    "submissao, trabajo, travail, abgabe",
    "rater": "rater, reviewer, grader, assessor, marker, evaluator, scorer, judge, peer reviewer, reviewed by, "
    "rated by, graded by, assessed by, avaliador, aluno avaliador, revisor, corretor, evaluador, evaluateur, "
    "correcteur, bewerter, gutachter, examiner, referee, annotator, coder, observer, given by, evaluated by",
    "author": "author, authors, reviewee, ratee, gradee, assessee, submitter, submitted by, student reviewed, "
    "reviewed student, student being reviewed, autor, avaliado, aluno avaliado, colega avaliado, evaluado, auteur, "
    "evaluatee",
    "criterion": "criterion, criteria, rubric criterion, rubric item, dimension, aspect, trait, "
    "criterio, competencia, critere, kriterium",
    "score": "score, rating, grade, mark, points, marks, scores, peer score, peer grade, staff score, staff grade, "
    "nota, pontuacao, pontos, calificacion, puntuacion, punkte, bewertung",
    "comment": "comment, comments, feedback, overall feedback, review text, comentario, comentarios, "
    "commentaire, kommentar",
    "text": "text, essay text, full text, essay, response, answer, texto, redacao",
    "prompt": "prompt, question, topic, tema, proposta",
    "id": "student id, id number, student number, sis user id, org defined id, roster id, user id, id, matricula, "
    "numero de identificacao, id nummer, numero de id, numero d identification",
    "email": "email, email address, mail, student email, endereco de email, correo, correo electronico, courriel, "
    "email adresse, direccion de correo, adresse de courriel, indirizzo email",
    "username": "username, user name, sis login id, login id, login, anmeldename",
    "name": "name, full name, student name, display name, student, nome, nome completo, aluno, nombre, nom",
    "first_name": "first name, given name, forename, prenom, vorname",
    "last_name": "last name, surname, family name, sobrenome, apellidos, nachname",
    "role": "role, papel, rol",
    "section": "section, sections, class, cohort, turma",
    "team": "team, team name, team number, team id, group, group name, group number, group id, groups, equipe, grupo",
}
SUFFIXES = ("", "id", "email", "emailaddress", "username", "number", "no", "code", "name", "title")
_NAMED_THINGS = ("assignment", "submission", "rater", "author", "criterion")


def simplified(heading: str) -> str:
    """Letters and digits alone, in lower case and without accents."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", heading).casefold()))


_RANKS = {
    role: {
        spelling: rank
        for rank, spelling in enumerate(
            simplified(word) + suffix
            for word in words.split(",")
            for suffix in (SUFFIXES if role in _NAMED_THINGS else ("",))
        )
    }
    for role, words in SPELLINGS.items()
}
_KNOWN = frozenset().union(*_RANKS.values())


# Words that only say which of someone's names or ids a column holds.
ID_WORDS = frozenset(["id", "ids", "no", "nr", "num", "number", "#", "idx", "index", "uid", "key", "numero"])
NAME_WORDS = ID_WORDS | frozenset(
    [
        "name",
        "names",
        "email",
        "e",
        "mail",
        "address",
        "username",
        "user",
        "login",
        "code",
        "s",
        "sis",
        "full",
        "first",
        "last",
        "given",
        "family",
        "surname",
        "of",
        "the",
        "student",
        "peer",
        "nome",
        "do",
        "da",
        "de",
    ]
)
_NUMBER = r"\d{1,4}(?:[.,]\d{1,2})?"
_POINTS = r"(?:pts?\.?|points?|marks?|pontos?)"
_RANGE = rf"(?P<low>-?{_NUMBER}) ?(?:-|–|to|a) ?|(?P<word>out of |max(?:imum)?\.?:? ?|up to |/ ?)"
_STATED = [
    re.compile(rf" ?[(\[] ?(?:{_RANGE})?(?P<high>{_NUMBER}) ?(?P<unit>{_POINTS}(?: max)?|max)? ?[)\]]\W*$", re.I),
    re.compile(rf"[ ,:-]*(?P<word>\bout of |\bmax\.? |(?<!\d)/ ?)(?P<high>{_NUMBER}) ?(?P<unit>{_POINTS})?$", re.I),
]


@dataclass(frozen=True)
class StatedRange:
    """What a heading such as "Thesis (5.0)" or "Q1 (1-5)" says of its scores."""

    low: float | None
    high: float
    bare: bool  # A number alone, which could also be a question's.


def split_range(heading: str) -> tuple[str, StatedRange | None]:
    """The heading without its range, and the range."""
    for pattern in _STATED:
        if (match := pattern.search(heading, max(len(heading) - 60, 0))) and match.start():
            found = match.groupdict()
            low, high = (float(text.replace(",", ".")) if text else None for text in (found.get("low"), found["high"]))
            if high and high > (low or 0):
                return heading[: match.start()], StatedRange(
                    low, high, low is None and not any(match.group("word", "unit"))
                )
    return heading, None


def criterion_in(heading: str) -> str:
    """A form's grid question heads its columns "Question [Row]", and people add hints such as "(1-5)"."""
    name = split_range(heading)[0]
    row = re.search(r"\[([^\[\]]+)\]$", name[-300:])
    return split_range(row[1])[0] if row else name


def stated_range(heading: str) -> StatedRange | None:
    """It may close the heading, the row of a grid question, or the question itself."""
    question, _bracket, row = heading.removesuffix("]").rpartition(" [")
    return split_range(heading)[1] or (split_range(row)[1] or split_range(question)[1] if question else None)


@lru_cache(maxsize=10_000)
def words_of(heading: str) -> tuple[str, ...]:
    """In lower case and without accents. "Team#_assessed2" and "teamId" are several words."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", re.sub(r"['’]s\b", "", heading[:300]))
    return tuple(simplified(word) or word for word in re.findall(r"[^\W\d_]+|\d+|#", spaced))


def _without_hint(heading: str) -> str:
    return re.sub(r"\([^()]*\)\W*$", "", split_range(heading[:200])[0])


@lru_cache(maxsize=10_000)
def _spelling(heading: str) -> str:
    """Simplified, and without a closing hint, as in "Score (0-10)", or a possessive, as in "Reviewer's name"."""
    return simplified(re.sub(r"['’]s\b", "", _without_hint(heading)))


def is_known(heading: str) -> bool:
    return _spelling(heading) in _KNOWN


def subject_of(heading: str) -> str:
    """What a column names or numbers: "evaluator" for "Evaluator S#" and "team" for "idteam"."""
    subject = "".join(word for word in words_of(_without_hint(heading)) if word not in NAME_WORDS)
    return re.sub(r"^id(?![ei])|(?<=[a-z]{4})(id|name|number)$", "", subject)


def headings_for(role: str, headings: Iterable[str]) -> list[str]:
    """The headings that are the best spelling of `role`: more than one only if they are spelled alike."""
    ranks, headings = _RANKS.get(role, {simplified(role): 0}), list(headings)
    found = {heading: ranks[spelling] for heading in headings if (spelling := _spelling(heading)) in ranks}
    if not found and role in _NAMED_THINGS:
        loose = [heading for heading in headings if subject_of(heading) in ranks]
        return [heading for heading in loose if not is_part_of_name(heading)][:1] or loose
    return [heading for heading, rank in found.items() if rank == min(found.values())]


def is_part_of_name(heading: str) -> bool:
    return bool(re.search("(first|last|given|family|sur)name", simplified(heading[:200])))


def names_a_group(heading: str) -> bool:
    """As "Team" does, and "Team member" does not."""
    return bool(re.search(r"\b(group|team|grupo|equipe)s?\b(?! (member|mate))", " ".join(words_of(heading))))


def is_summary(text: str) -> bool:
    """Whether a heading or a row's first cell announces figures that were computed from the others."""
    words = "total|totals|sum|average|avg|mean|median|count|soma|media|moyenne|summe|mittelwert"
    before, after = (
        "grand|class|overall|weighted|nota|pontuacao",
        "scores?|points|grade|marks?|rating|geral|final|ponderada",
    )
    final = "final(score|grade|mark)|notafinal|percent(age)?"
    return bool(re.fullmatch(f"({before})?({words})(of)?({after})?|{final}", _spelling(text)))


def is_verdict(heading: str) -> bool:
    """Whether it heads a mark for the whole work. "Overall impression" is a line of many rubrics, and does not."""
    whole, mark = "overall|holistic|global|final|geral|gesamt", "score|grade|mark|rating|points|nota|avaliacao|note"
    return bool(re.fullmatch(f"({mark})?({whole})({mark})?", _spelling(criterion_in(heading))))
