"""Messages keep their syntax in every interface, as ICU and msgfmt confirm."""

import json
import re
import shutil
import subprocess

import polib
import pytest
from hypothesis import given
from hypothesis import strategies as st
from icu4py.messageformat import MessageFormat

import phrasewright
from phrasewright import Context
from phrasewright.checks.files import check_files
from phrasewright.checks.translation import check_translation
from phrasewright.engine import jobs
from phrasewright.engine.gloss import GlossEngine

DAYS = "{n, plural, one {# day} other {# days}}"
SYNTAX_KINDS = {"syntax", "plural", "placeholder", "tag", "key"}
RUSSIAN_ENTRIES = {
    ("%d file", "%d files"): ["%d файл", "%d файла", "%d файлов"],
    ("%d day", "%d days"): ["%d день", "%d дня", "%d дней"],
    ("Removed %d file", "Removed %d files"): ["Удалён %d файл", "Удалено %d файла", "Удалено %d файлов"],
}
RUSSIAN_PAIRS = {
    "Wait": "Подождите",
    "row": "строка",
    "rows": "строки",
    "2 rows": "2 строки",
    "5 rows": "5 строк",
}

requires_msgfmt = pytest.mark.skipif(not shutil.which("msgfmt"), reason="msgfmt is not installed")


def write_po(path, entries, **header):
    catalogue = polib.POFile()
    catalogue.metadata = {"Content-Type": "text/plain; charset=UTF-8", **header}
    catalogue.extend(polib.POEntry(**entry) for entry in entries)
    catalogue.save(path)
    return path


def make_plural(singular, plural, forms=("", ""), flag="c-format"):
    return {
        "msgid": singular,
        "msgid_plural": plural,
        "msgstr_plural": dict(enumerate(forms)),
        "flags": [flag],
    }


def translate_po(engine, tmp_path, entries):
    """Return the translated entries, once `check` and `msgfmt -c` have accepted them."""
    output = tmp_path / "out.po"
    phrasewright.translate_document(engine, write_po(tmp_path / "in.pot", entries), output, threads=1)
    assert_valid_syntax([output], engine)
    subprocess.run(["msgfmt", "-c", "--use-fuzzy", "-o", tmp_path / "out.mo", output], check=True)
    return polib.pofile(output)


def assert_valid_syntax(paths, engine):
    segments = list(check_files(paths, target=engine.target, engine=engine))
    assert segments and not [
        finding for pair in segments for finding in pair.findings if finding.kind in SYNTAX_KINDS
    ]


@pytest.fixture(scope="module")
def russian_engine(tmp_path_factory):
    directory = tmp_path_factory.mktemp("russian")
    entries = [make_plural(*sources, forms) for sources, forms in RUSSIAN_ENTRIES.items()]
    entries += [{"msgid": source, "msgstr": target} for source, target in RUSSIAN_PAIRS.items()]
    memory = write_po(directory / "memory.po", entries, Language="ru")
    return phrasewright.train(directory / "engine", memory, source="en", target="ru", threads=1)


def test_each_branch_is_translated_and_the_keywords_are_not(engine):
    translation = engine.translate(f"{{role, select, admin {{File}} other {{{DAYS}}}}}", n_best=3)
    expected = "{role, select, admin {Archivo} other {{n, plural, one {# día} other {# días}}}}"
    assert translation.text == expected
    assert [(phrase.origin, phrase.target) for phrase in translation.phrases] == [("message", expected)]
    for alternative in translation.alternatives:
        assert "3" in MessageFormat(alternative.text, "es").format({"role": "guest", "n": 3})


def test_a_stored_message_is_used_whole(writable_engine):
    target = "{n, plural, one {una jornada} other {# jornadas}}"
    writable_engine.learn(DAYS, target)
    assert writable_engine.translate(DAYS).text == target


def test_workers_and_the_gloss_method_keep_the_syntax(demo_directory, engine):
    pipeline = engine._phrase_pipeline
    results = jobs.translate_remotely(
        jobs.PipelineSpec.from_pipeline(pipeline, demo_directory, "phrases"), [DAYS]
    )
    [translation] = jobs._attach_pipeline(pipeline, results)
    assert translation.text == translation.phrases[0].target == engine.translate(DAYS).text
    assert (
        MessageFormat(GlossEngine.open(demo_directory).translate(DAYS).text, "es").format({"n": 2})
        == "2 días"
    )


def test_an_invalid_selection_is_copied_and_the_text_around_it_translated(engine):
    assert engine.translate("File: {n, plural, one # file}").text == "Archivo: {n, plural, one # file}"


@pytest.mark.parametrize(
    ("template", "expected"),
    [
        (":ref:`{} <open-file>`", "archivo"),
        (":guilabel:`{}`", "archivo"),
        ("`{} <https://example.org/file>`_", "archivo"),
        ("[{}](help/file)", "archivo"),
        ("[url=file]{}[/url]", "archivo"),
        ("{{{{link}}}}{}{{{{/link}}}}", "archivo"),
        ("{{0,choice,0#{}|1<{{0}}}}", "archivo"),
        (":file:`{}`", "file"),
        ("``open {}``", "file"),
    ],
)
def test_only_the_prose_in_markup_is_translated(engine, template, expected):
    assert engine.translate(template.format("file")).text == template.format(expected)


def test_icu_plurals_get_the_categories_of_the_target(russian_engine):
    text = russian_engine.translate("{n, plural, one {Removed a file} other {Removed # files}}").text
    message = MessageFormat(text, "ru")
    assert [message.format({"n": number}) for number in (1, 3, 5, 21)] == [
        "Удалён 1 файл",
        "Удалено 3 файла",
        "Удалено 5 файлов",
        "Удалён 21 файл",
    ]


def test_ordinals_get_the_categories_and_endings_of_the_target(train_on):
    engine = train_on([("the 1st day", "le 1er jour"), ("the 4th day", "le 4e jour")] * 2, target="fr")
    text = engine.translate("{n, selectordinal, one {#st} two {#nd} few {#rd} other {#th}}").text
    assert text == "{n, selectordinal, one {#er} other {#e}}"


@requires_msgfmt
def test_po_forms_agree_with_their_numbers(russian_engine, tmp_path):
    entries = [make_plural("Wait one day", "Wait %d days"), make_plural("%d row", "%d rows")]
    days, rows = (
        list(entry.msgstr_plural.values()) for entry in translate_po(russian_engine, tmp_path, entries)
    )
    assert days == ["Подождите %d день", "Подождите %d дня", "Подождите %d дней"]
    assert rows == ["%d строка", "%d строки", "%d строк"]  # learned from literal numbers


def test_phrases_follow_an_inflected_word(russian_engine):
    for form, expected in ((1, "Подождите %d дня"), (2, "Подождите %d дней")):
        translation = russian_engine.translate("Wait %d days", context=Context(None, form))
        assert translation.text == " ".join(phrase.target for phrase in translation.phrases) == expected


def test_a_plural_form_that_adds_the_count_is_no_match_for_plain_text(writable_engine):
    writable_engine.learn("One file", "%d archivo", context=Context(None, 0))
    assert writable_engine.translate("One file", context=Context(None, 0)).text == "%d archivo"
    assert "%d" not in writable_engine.translate("One file").text


def test_i18next_plural_keys_follow_the_target(russian_engine, tmp_path):
    paths = [tmp_path / "en.json", tmp_path / "ru.json"]
    paths[0].write_text(json.dumps({"day_one": "One day", "day_other": "{{count}} days"}, indent=2))
    phrasewright.translate_document(russian_engine, *paths, threads=1)
    result = json.loads(paths[1].read_text("utf-8"))
    assert list(result) == ["day_one", "day_few", "day_many", "day_other"]
    assert list(result.values())[:3] == ["{{count}} день", "{{count}} дня", "{{count}} дней"]
    assert_valid_syntax(paths, russian_engine)


DIRECTIVES = {
    "c-format": ["%s", "%'d", "%<PRIu64>", "%ls", "% d", "%.*f", "%zu"],
    "objc-format": ["%@"],
    "python-format": ["%(user name)s", "%(file)r"],
    "python-brace-format": ["{file}", "{file.name:>{width}}"],
    "java-format": ["{0}", "{1,number,integer}", "{2,date,long}"],
    "java-printf-format": ["%1$tY", "%2$,d"],
    "csharp-format": ["{0,-10}", "{1:dd MMM yyyy}"],
    "php-format": ["%'.10d", "%s"],
    "perl-brace-format": ["{file}"],
    "ruby-format": ["%<file>s", "%{name}"],
    "sh-format": ["$file", "${name}", "$a"],
    "scheme-format": ["~a", "~s", "~5,2f"],
    "lisp-format": ["~A", "~:D"],
    "qt-format": ["%1", "%L2"],
    "qt-plural-format": ["%Ln"],
    "boost-format": ["%1%", "%|2$+5|"],
    "object-pascal-format": ["%0:s", "%1:5.2f"],
    "gcc-internal-format": ["%qs", "%<open file%>", "%qD"],
}


@requires_msgfmt
def test_the_directives_of_each_gettext_format_survive(engine, tmp_path):
    entries = [
        {"msgid": f"Open the {' file and the '.join(directives)} day", "msgctxt": flag, "flags": [flag]}
        for flag, directives in DIRECTIVES.items()
    ]
    for entry in translate_po(engine, tmp_path, entries):
        assert "día" in entry.msgstr
        assert all(directive in entry.msgstr for directive in DIRECTIVES[entry.msgctxt])


@requires_msgfmt
def test_a_singular_keeps_the_count_if_its_format_requires_it(engine, tmp_path):
    entries = [
        make_plural("One file", "%d files"),
        make_plural("A file", "%d files", flag="python-format"),
        make_plural("One file in %s", "%d files in %s"),
    ]
    singulars = [entry.msgstr_plural[0] for entry in translate_po(engine, tmp_path, entries)]
    assert ["%d" in text for text in singulars] == [False, True, True]


@requires_msgfmt
def test_syntax_characters_that_the_translation_adds_are_escaped(train_on, tmp_path):
    pairs = [
        ("percent", "%"),
        ("the", "l'"),
        ("image", "image"),
        ("the image", "l'image"),
        ("%d percent", "%d %"),
    ]
    engine = train_on(pairs, target="fr")
    entries = [
        {"msgid": "%d percent", "flags": ["c-format"]},
        {"msgid": "the image {0}", "flags": ["java-format"]},
    ]
    percent, image = (entry.msgstr for entry in translate_po(engine, tmp_path, entries))
    assert (percent.replace(" ", ""), image) == ("%d%%", "l''image {0}")
    quoted = engine.translate("the image ''{0}''", context=Context(is_java=True)).text
    assert MessageFormat(quoted, "fr").format({"0": "a"}) == "l'image 'a'"
    assert "Ann" in MessageFormat(engine.translate("the {who}").text, "fr").format({"who": "Ann"})


@pytest.mark.parametrize(
    ("name", "template"),
    [
        ("a.txt", "{}\n"),
        ("a.md", "{}\n"),
        ("a.html", "<p>{}</p>"),
        ("a.po", 'msgid "{}"\nmsgstr ""\n'),
        (
            "a.xlf",
            '<xliff version="1.2" xmlns="urn:oasis:names:tc:xliff:document:1.2"><file source-language="en">'
            '<body><trans-unit id="1"><source>{}</source></trans-unit></body></file></xliff>',
        ),
    ],
)
def test_every_format_has_the_same_grammar(engine, tmp_path, name, template):
    source = "{n, plural, one {Open the file. Close it.} other {Wait # days. Close it.}}"
    (tmp_path / name).write_text(template.format(source))
    phrasewright.translate_document(engine, tmp_path / name, tmp_path / f"out-{name}", threads=1)
    expected = engine.translate(source).text
    assert "# días" in expected and expected in (tmp_path / f"out-{name}").read_text("utf-8")


def format_selection(header, selectors):
    return lambda bodies: (
        f"{{{header}, {' '.join(f'{a} {{{b}}}' for a, b in zip(selectors, bodies, strict=True))}}}"
    )


def name_selections(message):
    """Return `message` with a separate argument for each plural."""
    names = iter(["n", *(f"n{index}" for index in range(MAX_SELECTIONS))])
    return re.sub(r"n(?=, plural)", lambda _: next(names), message)


MAX_SELECTIONS = 20
WORDS = st.sampled_from(["file", "days", "Wait", "#", "{who}", "''", "'{'", "{n, number, integer}", "zqx"])
MESSAGES = st.recursive(
    st.lists(WORDS, max_size=4).map(" ".join),
    lambda inner: (
        st.tuples(inner, inner, inner).map(format_selection("n, plural", ("=0", "one", "other")))
        | inner.map(lambda body: (body, f"{body} file")).map(
            format_selection("who, select", ("Ann", "other"))
        )
        | st.tuples(inner, inner).map(" ".join)
    ),
    max_leaves=6,
).map(lambda body: name_selections(f"{{n, plural, other {{{body}}}}}"))


@given(MESSAGES)
def test_icu_and_check_accept_the_translation_of_any_message(russian_engine, source):
    target = russian_engine.translate(source).text
    for number in (0, 5):
        arguments = {"n": number, "who": "Ann"} | {f"n{index}": number for index in range(MAX_SELECTIONS)}
        formatted = [MessageFormat(*side).format(arguments) for side in ((source, "en"), (target, "ru"))]
        assert sorted(re.findall(r"Ann|\d|[{#]", formatted[0])) == sorted(
            re.findall(r"Ann|\d|[{#]", formatted[1])
        )
    assert not SYNTAX_KINDS & {finding.kind for finding in check_translation(source, target, ("en", "ru"))}
