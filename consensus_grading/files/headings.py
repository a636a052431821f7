"""The usual spellings of column headings."""

import re
import unicodedata
from collections.abc import Iterable

# Per role, best first. Each may be followed by one of the SUFFIXES.
SPELLINGS = {
    "assignment": "assignment, homework, task, activity, exercise, atividade, tarefa, tarea, devoir, aufgabe",
    "submission": "submission, essay, paper, work, item, project, entry, presentation, trabalho, redacao, entrega, "
    "submissao, trabajo, travail, abgabe",
    "rater": "rater, reviewer, grader, assessor, marker, evaluator, scorer, judge, peer reviewer, reviewed by, "
    "rated by, graded by, assessed by, avaliador, aluno avaliador, revisor, corretor, evaluador, evaluateur, "
    "correcteur, bewerter, gutachter",
    "author": "author, authors, reviewee, ratee, gradee, assessee, submitter, submitted by, student reviewed, "
    "reviewed student, student being reviewed, autor, avaliado, aluno avaliado, colega avaliado, evaluado, auteur",
    "criterion": "criterion, criteria, rubric criterion, rubric item, dimension, aspect, trait, "
    "criterio, competencia, critere, kriterium",
    "score": "score, rating, grade, mark, points, marks, scores, peer score, peer grade, staff score, staff grade, "
    "nota, pontuacao, pontos, calificacion, puntuacion, punkte, bewertung",
    "comment": "comment, comments, feedback, overall feedback, review text, comentario, comentarios, "
    "commentaire, kommentar",
    "text": "text, essay text, full text, essay, response, answer, texto, redacao",
    "prompt": "prompt, question, topic, tema, proposta",
    "id": "student id, id number, student number, sis user id, org defined id, roster id, user id, id, matricula, "
    "numero de identificacao",
    "email": "email, email address, mail, student email, endereco de email, correo, correo electronico, courriel",
    "username": "username, user name, sis login id, login id, login",
    "name": "name, full name, student name, display name, student, nome, nome completo, aluno, nombre, nom",
    "first_name": "first name, given name, forename, prenom, vorname",
    "last_name": "last name, surname, family name, sobrenome, apellidos, nachname",
    "role": "role, papel, rol",
    "section": "section, sections, class, cohort, turma",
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


def _spelling(heading: str) -> str:
    """Simplified, and without a closing hint, as in "Score (0-10)", or a possessive, as in "Reviewer's name"."""
    return simplified(re.sub(r"\([^()]*\)\W*$|['’]s\b|\bout of \d+|/ ?\d+$", "", heading[:200]))


def is_known(heading: str) -> bool:
    return _spelling(heading) in _KNOWN


def headings_for(role: str, headings: Iterable[str]) -> list[str]:
    """The headings that are the best spelling of `role`: more than one only if they are spelled alike."""
    ranks = _RANKS.get(role, {simplified(role): 0})
    found = {heading: ranks[spelling] for heading in headings if (spelling := _spelling(heading)) in ranks}
    return [heading for heading, rank in found.items() if rank == min(found.values())]


def is_summary(text: str) -> bool:
    """Whether a heading or a row's first cell announces figures that were computed from the others."""
    words = "total|totals|sum|average|avg|mean|median|count|soma|media|moyenne|summe|mittelwert"
    before, after = "grand|class|weighted|nota|pontuacao", "scores?|points|grade|marks?|rating|geral|final|ponderada"
    final = "final(score|grade|mark)|notafinal|percent(age)?"
    return bool(re.fullmatch(f"({before})?({words})(of)?({after})?|{final}", _spelling(text)))
