import shutil
import subprocess

import polib
import pytest
from bilingual import pairs, po, saved

from phrasewright.documents import po as po_document
from phrasewright.documents.document import Filled, Unit
from phrasewright.errors import InputError
from phrasewright.formats.segment_state import CONFIRMED, PERSON_DRAFT

SETTLED = (
    '"MIME-Version: 1.0\\n"\n"Content-Type: text/plain; charset=UTF-8\\n"\n'
    '"Content-Transfer-Encoding: 8bit\\n"\n"Plural-Forms: nplurals=2; plural=n != 1;\\n"\n'
)
TEMPLATE = r"""#, fuzzy
msgid ""
msgstr ""
"Language: \n"
"Content-Type: text/plain; charset=CHARSET\n"
"Plural-Forms: nplurals=INTEGER; plural=EXPRESSION;\n"

msgid "day"
msgid_plural "days"
msgstr[0] ""
msgstr[1] ""
"""


def opened(tmp_path, text, target="es", encoding="utf-8"):
    return po_document.read(saved(tmp_path, "in.po", text, encoding), ("en", target), None)


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_only_new_translations_change_and_they_are_fuzzy(tmp_path, newline):
    kept = 'msgid ""\n"Op"  "en"\nmsgstr   "Abrir"\n\n#~ msgid "a"\n#~ msgstr "b"\n\n#: a.c:1\n'
    before = po(kept + '#, c-format\nmsgid "%s\\n"\nmsgstr ""\n', more=SETTLED)
    after = po(kept + '#, fuzzy, c-format\nmsgid "%s\\n"\nmsgstr "\\"%s\\"\\n"\n', more=SETTLED)
    document = opened(tmp_path, before.replace("\n", newline))
    assert document.units == [Unit("Open", "Abrir", state=CONFIRMED), Unit("%s\n")]
    assert document.render([None, Filled('"%s"', draft_state=PERSON_DRAFT)]).decode() == after.replace(
        "\n", newline
    )
    assert document.render([None, None]).decode() == before.replace("\n", newline)


def test_a_fuzzy_draft_is_kept_in_a_comment_until_a_person_confirms(tmp_path):
    document = opened(tmp_path, po('#, fuzzy\n#| msgid "Near"\nmsgid "Close"\nmsgstr "Cerca"\n'))
    assert document.units == [Unit("Close", "Cerca", state=PERSON_DRAFT)]
    [entry] = polib.pofile(document.render([Filled("Cerrar")]).decode())
    assert (entry.msgstr, entry.fuzzy, entry.tcomment.split("\n")[0]) == ("Cerrar", True, "Was: Cerca")
    [entry] = polib.pofile(document.render([Filled("Cerrar", confirmed=True)]).decode())
    assert (entry.msgstr, entry.fuzzy, entry.previous_msgid) == ("Cerrar", False, None)


@pytest.mark.parametrize(
    ("target", "sources"),
    [
        ("ja", ["days"]),
        ("pt-BR", ["day", "days"]),
        ("ru", ["day", "days", "days"]),
        ("ar", ["days", "day", "days", "days", "days", "days"]),
    ],
)
def test_a_template_gets_its_language_and_plural_forms(tmp_path, target, sources):
    document = opened(tmp_path, TEMPLATE, target)
    assert [unit.source for unit in document.units] == sources
    text = document.render([Filled(f"ñ{at}", True) for at in range(len(sources))]).decode()
    header = polib.pofile(text).metadata
    assert (header["Language"], header["Content-Type"]) == (
        target.replace("-", "_"),
        "text/plain; charset=UTF-8",
    )
    assert header["Plural-Forms"].startswith(f"nplurals={len(sources)};")
    assert pairs(saved(tmp_path, "out.po", text), "en", target) == [
        (s, f"ñ{at}") for at, s in enumerate(sources)
    ]


def test_one_text_for_several_plural_forms_needs_review(tmp_path):
    translations = [Filled(text, confirmed=True) for text in ("день", "дня", "дня")]
    [entry] = polib.pofile(opened(tmp_path, TEMPLATE, "ru").render(translations).decode())
    assert entry.fuzzy


def test_a_file_with_no_header_or_an_old_charset_becomes_utf8(tmp_path):
    body = '# a note\nmsgid "Year"\nmsgstr "Año"\n'
    for text in (body, po(body, more='"Content-Type: text/plain; charset=ISO-8859-1\\n"\n')):
        catalogue = polib.pofile(opened(tmp_path, text, encoding="latin-1").render([None]).decode())
        assert (catalogue[0].msgstr, catalogue[0].tcomment) == ("Año", "a note")
        assert catalogue.metadata["Content-Type"].endswith("UTF-8")


def test_another_language_is_refused_but_an_empty_source_catalogue_is_a_template(tmp_path):
    with pytest.raises(InputError, match=r"in\.po is to be translated to fr"):
        opened(tmp_path, po('msgid "a"\nmsgstr ""\n', "fr"))
    assert b"Language: es" in opened(tmp_path, po('msgid "a"\nmsgstr ""\n', "en")).render([None])


@pytest.mark.parametrize(
    "body",
    [
        'msgid\n"day"\nmsgid_plural\n\n"days"\nmsgstr[0]\n"día"\nmsgstr[1]\n""\n',
        'msgid "day" msgid_plural "days" msgstr [ 0 ] "día" msgstr[1]""\n',
        'domain "messages"\nmsgid "d\\\nay"\nmsgid_plural\n"days" msgstr[0] "d" "ía"\n  msgstr[1] ""\n',
    ],
)
def test_any_layout_of_gettext_is_read_and_written(tmp_path, body):
    document = opened(tmp_path, po(body, more=SETTLED))
    assert [unit[:2] for unit in document.units] == [("day", "día"), ("days", None)]
    path = saved(tmp_path, "out.po", document.render([None, Filled("días", confirmed=True)]).decode())
    assert pairs(path) == [("day", "día"), ("days", "días")]
    if shutil.which("msgfmt"):
        for name in ("in.po", "out.po"):
            subprocess.run(["msgfmt", "-c", name], check=True, cwd=tmp_path)


@pytest.mark.parametrize("body", ['msgid\nmsgstr "a"\n', 'msgid "a"\nmsgstr\n'])
def test_a_keyword_without_a_string_is_refused(tmp_path, body):
    with pytest.raises(InputError, match="line 2"):
        opened(tmp_path, body)
