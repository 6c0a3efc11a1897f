"""Count agreement errors around terms whose gender differs from the usual translation's.

    python benchmarks/term_agreement.py ENGINE CORPUS_PREFIX [--verbose]

The sentences of CORPUS_PREFIX that contain a source term are translated twice by a copy of ENGINE: as drafts,
and as exact matches after the corpus is imported. Errors are counted with grammar tables for Spanish and
German that the engine never sees. The terms and the tables are model-labelled.
"""

import re
import shutil
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from phrasewright import Engine, import_memory
from phrasewright.formats.lines import read_lines


class TermEntry(NamedTuple):
    """A source term and its target term, with their plurals and the target's gender."""

    source: str
    source_plural: str
    target: str
    target_plural: str
    gender: str


# Common, rare and absent target words, as a glossary has them.
TERM_ENTRIES = {
    "es": """
        folder folders directorio directorios m; file files ficha fichas f; table tables cuadro cuadros m;
        directory directories carpeta carpetas f; line lines renglón renglones m; error errors falla fallas f;
        image images retrato retratos m; window windows ventanal ventanales m; key keys llavín llavines m;
        command commands instrucción instrucciones f; value values cuantía cuantías f;
        option options ajuste ajustes m; page pages folio folios m; field fields casilla casillas f;
        message messages misiva misivas f; column columns pilar pilares m; user users persona personas f;
        package packages remesa remesas f; function functions procedimiento procedimientos m;
        type types modalidad modalidades f; server servers matriz matrices f; list lists elenco elencos m""",
    "de": """shirt shirts Bluse Blusen f; street streets Weg Wege m; dog dogs Tier Tiere n;
        building buildings Bau Bauten m; hat hats Kopfbedeckung Kopfbedeckungen f; ball balls Kugel Kugeln f;
        jacket jackets Anorak Anoraks m; girl girls Schülerin Schülerinnen f; boy boys Kind Kinder n;
        table tables Tafel Tafeln f; beach beaches Ufer Ufer n; bench benches Sitz Sitze m;
        field fields Weide Weiden f; group groups Team Teams n; bike bikes Maschine Maschinen f;
        car cars Kraftwagen Kraftwagen m; wall walls Gemäuer Gemäuer n;
        park parks Grünanlage Grünanlagen f""",
}
SPANISH_DETERMINERS = {
    "m": "el del al un este ese otro ningún algún mismo nuevo primer último todo cuyo",
    "f": "la una esta esa otra ninguna alguna misma nueva primera última toda cuya",
    "mp": "los unos estos esos otros algunos mismos nuevos primeros últimos todos varios muchos demasiados",
    "fp": "las unas estas esas otras algunas mismas nuevas primeras últimas todas varias muchas demasiadas",
}
SPANISH_ENDINGS = {"m": "o", "f": "a", "mp": "os", "fp": "as"}
SPANISH_ADJECTIVE = re.compile(
    r"(\w{2,}[ai]d|vací|nuev|abiert|\w*correct|\w*activ|únic|remot|antigu|\w*complet|erróne|larg|ocult|nul"
    r"|necesari|obligatori|numéric|públic|binari|extern|intern|corrupt|ambigu)(os?|as?)"
)
SPANISH_INVARIABLE = {"entrada", "salida", "demasiado", "llamada", "cada"}
SPANISH_LINKS = {"no", "es", "son", "está", "están", "ya", "sido", "fue", "ser", "estar", "debe", "puede"}
# For each gender and case, the determiners and the adjective ending that follows each.
GERMAN_DETERMINERS = {
    "m": {"N": "der:e ein:er", "A": "den:en einen:en", "D": "dem:en einem:en", "G": "des:en eines:en"},
    "f": {"N": "die:e eine:e", "A": "die:e eine:e", "D": "der:en einer:en", "G": "der:en einer:en"},
    "n": {"N": "das:e ein:es", "A": "das:e ein:es", "D": "dem:en einem:en", "G": "des:en eines:en"},
    "p": {"N": "die:en", "A": "die:en", "D": "den:en", "G": "der:en"},
}
GERMAN_CASES = (
    dict.fromkeys(["mit", "von", "zu", "aus", "bei", "nach"], "D")
    | dict.fromkeys(["für", "durch", "gegen", "um", "ohne"], "A")
    | dict.fromkeys(["in", "an", "auf", "vor", "über", "neben", "hinter", "unter"], "AD")
    | {"": "N"}
)
GERMAN_CONTRACTIONS = {"im": "in dem", "am": "an dem", "vom": "von dem", "zum": "zu dem", "zur": "zu der"}
GERMAN_ARTICLE = re.compile(r"de[rnms]|die|das|ein(e[rnms]?)?")


def check_spanish(left: list[str], right: list[str], gender: str) -> Iterator[tuple[str, bool]]:
    """Yield the type of each word in `left` or `right` that must agree with `gender`, and whether it does."""
    genders = {word: key for key, words in SPANISH_DETERMINERS.items() for word in words.split()}
    start = len(left)
    while start and left[start - 1].lower() in genders:
        start -= 1
    if start < len(left):
        phrase = " ".join(left[max(start - 1, 0) :]).lower()
        is_uncontracted = re.search(r"\b(de|a) el\b", phrase)
        yield (
            "determiner",
            all(genders[word.lower()] == gender for word in left[start:]) and not is_uncontracted,
        )
    if any(word.lower() in ("de", "del", "en", "para") for word in left[max(start - 1, 0) :]):
        return  # The adjective may belong to an earlier noun.
    words = [word for word in right[:6] if word not in ("%s", "«", "»", "'", '"')]
    for index, word in enumerate(words):
        if word not in SPANISH_INVARIABLE and (adjective := SPANISH_ADJECTIVE.fullmatch(word)):
            yield "adjective", adjective[2] == SPANISH_ENDINGS[gender]
        if word not in SPANISH_LINKS and words[index : index + 2] != ["ha", "sido"]:
            return


def check_german(left: list[str], right: list[str], gender: str) -> Iterator[tuple[str, bool]]:
    """Yield the type of each word in `left` or `right` that must agree with `gender`, and whether it does."""
    words = ["", *" ".join(GERMAN_CONTRACTIONS.get(word.lower(), word) for word in left).split()]
    adjectives = []
    while not GERMAN_ARTICLE.fullmatch(words[-1].lower()):
        if not re.fullmatch(r"[a-zäöüß]{3,}e[rnms]?", words[-1]) or words[-1] in GERMAN_CASES:
            return
        adjectives.append(words.pop())
    cases = GERMAN_CASES.get(words[-2].lower(), "NADG")
    allowed = [pair.split(":") for case in cases for pair in GERMAN_DETERMINERS[gender[-1]][case].split()]
    endings = tuple(ending for article, ending in allowed if article == words[-1].lower())
    yield "determiner", bool(endings)
    if adjectives:
        endings = endings or tuple(ending for _, ending in allowed)
        yield "adjective", all(word.endswith(endings) for word in adjectives)


def check_translation(source: str, text: str, entry: TermEntry, language: str) -> Iterator[tuple[str, bool]]:
    """Yield each check's type and result, for a source that contains the term once."""
    words = re.findall(r"%s|[\w-]+|\S", text)
    plurals = {entry.target_plural.lower(), entry.target_plural.lower() + "n" * (language == "de")}
    forms = plurals | {entry.target.lower(), entry.target.lower() + "s", entry.target.lower() + "es"}
    index = next((index for index, word in enumerate(words) if word.lower() in forms), None)
    is_source_plural = bool(re.search(rf"(?i)\b{entry.source_plural}\b", source))
    is_plural = index is not None and words[index].lower() in plurals
    if entry.target == entry.target_plural:
        is_plural = is_source_plural
    # A singular that modifies another noun may be translated by a plural: `file list`.
    if is_source_plural or re.search(rf"(?i)\b{entry.source}\b(?! [a-z])", source):
        yield "number", index is not None and is_plural == is_source_plural
    if index is not None:
        check = check_spanish if language == "es" else check_german
        yield from check(words[:index], words[index + 1 :], entry.gender + "p" * is_plural)


def count_errors(engine: Engine, sources: list[str], language: str, is_verbose: bool) -> str:
    """Return the failed and total checks of each type, as a row of a table."""
    totals, errors = Counter[str](), Counter[str]()
    for entry in (TermEntry(*row.split()) for row in TERM_ENTRIES[language].split(";")):
        pattern = re.compile(rf"(?i)(?<![\w/<-])(?:{entry.source}|{entry.source_plural})(?![\w/>-])")
        concept = engine.terms.add(entry.source, entry.target)
        for source in (source for source in sources if len(pattern.findall(source)) == 1):
            text = engine.translate(source).text
            results = list(check_translation(source, text, entry, language))
            failed = [check_type for check_type, is_correct in results if not is_correct]
            totals.update(check_type for check_type, _ in results)
            errors.update(failed)
            if is_verbose:
                print(f"{','.join(failed) or 'ok'}\t{source!r}\t{text!r}")
        engine.terms.delete(concept.id)
    return " | ".join(
        f"{check_type} {errors[check_type]}/{totals[check_type]}" for check_type in sorted(totals)
    )


def main(engine_directory: str, corpus_prefix: str, *options: str) -> None:
    with tempfile.TemporaryDirectory() as directory:
        copy_directory = shutil.copytree(engine_directory, Path(directory) / "engine")
        for mode in ("drafts", "exact matches"):
            if mode == "exact matches":
                import_memory(copy_directory, corpus_prefix)
            engine = Engine.open(copy_directory)
            sources = read_lines(Path(f"{corpus_prefix}.{engine.source}"))
            print(f"| {mode} | {count_errors(engine, sources, engine.target, '--verbose' in options)} |")


if __name__ == "__main__":
    main(*sys.argv[1:])
