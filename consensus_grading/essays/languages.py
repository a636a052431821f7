"""What the features need to know about each language. The lists and patterns are model-written, not a full grammar."""

import re
from collections.abc import Mapping
from dataclasses import dataclass


@dataclass(frozen=True)
class Language:
    """Patterns are regular expressions over lower-case text, in the syntax that Python and polars share."""

    first_person: str
    demonstratives: str
    markers: Mapping[str, str]
    grammar_slips: str
    style_slips: str
    common_verbs: frozenset[str]
    verb_endings: re.Pattern[str]
    # Added to the stem of a word, one of these gives a dictionary word if the word is a verb.
    verb_forms: tuple[str, ...]
    # The dictionary holds one national spelling. These rewrite the other into it.
    spelling_variants: tuple[tuple[str, str], ...]
    syllable: re.Pattern[str]
    flesch_base: float


def _any_of(phrases: str) -> str:
    return rf"\b(?:{'|'.join(phrase.strip() for phrase in phrases.split(','))})\b"


ENGLISH = Language(
    first_person=_any_of("i, me, my, mine, myself, we, us, our, ours, ourselves"),
    demonstratives=_any_of("this, that, these, those, such"),
    markers={
        "addition": _any_of("also, moreover, furthermore, in addition, additionally, besides, likewise, similarly"),
        "contrast": _any_of(
            """but, however, although, though, yet, nevertheless, nonetheless, whereas, despite, in spite of, instead,
            on the other hand, in contrast, on the contrary, conversely"""
        ),
        "cause": _any_of("because, since, due to, owing to, given that, so that, in order to, by means of, unless"),
        "conclusion": _any_of(
            """therefore, thus, hence, consequently, as a result, accordingly, in conclusion, to conclude, to sum up,
            in summary, in short, overall, ultimately"""
        ),
        "sequence": _any_of("first(?:ly)?, second(?:ly)?, third(?:ly)?, next, finally, lastly, meanwhile, to begin"),
        "evidence": _any_of(
            "for example, for instance, such as, according to, in fact, indeed, in particular, namely, in other words"
        ),
    },
    grammar_slips=_any_of(
        r"""a [aei]\w+, an [bcdfgjklmnpqrstvwyz]\w+, (?:he|she) (?:don't|have|are|do|go|want|think|need), it don't,
        (?:we|they) (?:is|was|has|does|doesn't), people (?:is|was|has), i (?:is|are|has), (?:could|should|would) of,
        more (?:better|worse|easier), most (?:best|easiest), (?:better|more|less|rather) then, their (?:is|are),
        there own, your (?:a|the|not), its (?:a|the|not), (?:don't|didn't|can't) \w+ (?:no|nothing), alot,
        (?:can|should|must|will) to, (?:these|those) (?:kind|thing|type), (?:did|didn't) (?:went|had|saw|said)"""
    ),
    style_slips=_any_of(
        """gonna, wanna, kinda, gotta, ain't, stuff, things?, a lot, lots of, really, very, totally, basically, okay,
        ok, guys?, kids?, etc, you know, i think, i guess, at the end of the day, each and every, due to the fact"""
    ),
    common_verbs=frozenset(
        re.findall(
            r"\w+",
            """am is are was were be been being has have had do does did can could may might must shall should will
            would went gone made said took taken got gave given knew known thought saw seen came found told became
            felt brought began kept held wrote written meant met paid lost chose taught built spent understood""",
        )
    ),
    verb_endings=re.compile(r"(?:ing|ed|es|e|s)?$"),
    verb_forms=("ing",),
    spelling_variants=(("our", "or"), ("is(?=[eia])", "iz"), ("ys(?=[ei])", "yz"), ("tre", "ter"), ("ll", "l")),
    syllable=re.compile(r"(?!e$|e[sd]$)[aeiouy]+"),
    flesch_base=206.835,
)

PORTUGUESE = Language(
    first_person=_any_of("eu, me, mim, comigo, meus?, minhas?, nós, conosco, noss[oa]s?"),
    demonstratives=_any_of("[dn]?es[st][ea]s?, [dn]?is[st]o, [dn]?aquel[ea]s?, [dn]?aquilo, tal, tais"),
    markers={
        "addition": _any_of(
            "além d[ie]ss[oea], ademais, outrossim, também, bem como, assim como, não só, não apenas, ainda mais"
        ),
        "contrast": _any_of(
            """mas, porém, contudo, todavia, entretanto, no entanto, embora, apesar d[eoa]s?, ainda que, mesmo que,
            por outro lado, em contrapartida, não obstante, ao contrário"""
        ),
        "cause": _any_of(
            """porque, pois, já que, visto que, uma vez que, haja vista, devido, em virtude, a fim de, para que,
            por meio d[eoa]s?, mediante, com o (?:intuito|objetivo|fito)"""
        ),
        "conclusion": _any_of(
            """portanto, logo, assim, por isso, por conseguinte, consequentemente, des[st]a (?:forma|maneira),
            des[st]e modo, de[s]+arte, destarte, em suma, em síntese, diante d[io]ss?o, nes[st]e (?:sentido|contexto)"""
        ),
        "sequence": _any_of(
            "primeiramente, em (?:primeir|segund)[oa] \\w+, a princípio, inicialmente, em seguida, por fim, finalmente"
        ),
        "evidence": _any_of("por exemplo, de acordo com, segundo, conforme, consoante, de fato, ou seja, isto é"),
    },
    grammar_slips=_any_of(
        r"""(?:os|as|dos|das|aos|uns|umas|esses|essas|muitos|muitas) \w{3}\w*[aeo], menas, houveram, para mim \w+[aei]r,
        fazem \w+ anos, à \w+(?:ar|ir), à (?:ele|ela|um|uma|todos|partir), a gente \w+mos, nós (?:vai|é|tem|foi),
        (?:eles|elas|pessoas) (?:é|foi|vai|tem|está|pode|deve), mais (?:melhor|pior), há \w+ anos atrás, seje, esteje,
        a \w+ anos, concerteza, derrepente, porisso, apartir, (?:não|que|nunca) \w+-se, á"""
    ),
    style_slips=_any_of(
        """pra, pro, tá, né, aí, daí, a gente, coisas?, tipo, você, vocês, vc, etc, acho, muito, super, legal, tudo,
        hoje em dia, nos dias de hoje, com certeza, a nível de, na minha opinião, (?:vai|vou|vamos) estar"""
    ),
    common_verbs=frozenset(
        re.findall(
            r"\w+",
            """é são era eram foi foram seja sejam será serão seria fosse há houve haja tem têm tinha teve tenha vai
            vão faz fez feito diz disse dito vê veem vem vêm dá dão põe quer traz pôde possa possam está estão""",
        )
    ),
    verb_endings=re.compile(r"(?:[aei](?:r(?:am|em|ão|ia|iam|á)?|ndo|mos|ssem?)|[ai]d[oa]s?|avam?|iam|[oei]u|[ae]m?)$"),
    verb_forms=("ando", "endo", "indo"),
    spelling_variants=(
        ("ê(?=[mn])", "é"),
        ("ô(?=[mn])", "ó"),
        ("^esporte", "desporto"),
        ("^esport", "desport"),
        ("[cp](?=[tç])", ""),
    ),
    syllable=re.compile(r"[aeoáéóâêôãõà][iu]?|[iuíúü]"),
    flesch_base=248.835,
)

LANGUAGES = {"en": ENGLISH, "pt": PORTUGUESE}
