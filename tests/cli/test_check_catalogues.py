"""`check` on PO, XLIFF and JSON files."""

import json

import pytest
from bilingual import build_po, build_trans_unit, build_xliff1

from phrasewright.cli import main

SPANISH_RULE = '"Plural-Forms: nplurals=2; plural=n != 1;\\n"\n'
RUSSIAN_RULE = (
    '"Plural-Forms: nplurals=3; plural=n%10==1 && n%100!=11 ? 0 : '
    'n%10>=2 && n%10<=4 && (n%100<10 || n%100>=20) ? 1 : 2;\\n"\n'
)


@pytest.fixture
def run_check(capsys, tmp_path):
    """Return a function that checks files, and returns the exit status, the findings and standard error."""

    def run(files, *options):
        for name, text in files.items():
            (tmp_path / name).write_text(text if isinstance(text, str) else json.dumps(text), "utf-8")
        status = 0
        try:
            main(["check", *(str(tmp_path / name) for name in files), *map(str, options), "--json"])
        except SystemExit as stop:
            status = stop.code
        output = capsys.readouterr()
        return status, [(one["kind"], one["key"]) for one in json.loads(output.out)], output.err

    return run


def format_plural(singular, plural, forms, flag="c-format"):
    lines = [f"#, {flag}", f'msgid "{singular}"', f'msgid_plural "{plural}"']
    return "\n".join(lines + [f'msgstr[{index}] "{text}"' for index, text in enumerate(forms)]) + "\n"


def test_fuzzy_entries_are_checked_and_skipped_ones_are_counted(run_check):
    body = '#, fuzzy\nmsgid "Delete %d files"\nmsgstr "Borrar %s archivos"\n\nmsgid "Go"\nmsgstr ""\n'
    status, findings, summary = run_check(
        {"a.po": build_po(body + '#~ msgid "a"\n#~ msgstr "b"\n')}, "--source", "en"
    )
    assert (status, findings) == (1, [("placeholder", None)])
    assert "Segments skipped: 1 not translated, 1 obsolete." in summary
    assert "Not checked without --engine: unknown words, terms." in summary


def test_machine_marked_xliff_targets_are_checked(run_check, demo_directory):
    target = '<target state="needs-review-translation" state-qualifier="mt-suggestion">Abrir %s</target>'
    units = [
        ("Open %d", target),
        ("Open the zqxwv", '<target state="final">Abra el zqxwv</target>'),
        ("Go", ""),
    ]
    body = "".join(
        f'<trans-unit id="{index}"><source>{source}</source>{target}</trans-unit>'
        for index, (source, target) in enumerate(units)
    )
    text = (
        '<xliff version="1.2" xmlns="urn:oasis:names:tc:xliff:document:1.2">'
        f'<file source-language="en" target-language="es"><body>{body}</body></file></xliff>'
    )
    status, findings, summary = run_check({"a.xlf": text}, "--engine", demo_directory)
    assert (status, findings) == (1, [("placeholder", None)])
    assert "Checked translations: 2." in summary and "Segments skipped: 1 not translated." in summary


def test_a_translation_with_nothing_to_check_fails(run_check):
    files = {"a.po": build_po('msgid "Go"\nmsgstr ""\n')}
    assert run_check(files, "--source", "en", "--target", "es")[:2] == (1, [])
    status, _, summary = run_check(files, "--source", "en")
    assert status == 0 and "Checked source segments: 1." in summary


def test_an_engine_gives_the_languages_of_a_bilingual_file(run_check, demo_directory):
    files = {"a.po": build_po('#, fuzzy\nmsgid "Open the zqxwv file"\nmsgstr "Abrir el archivo zqxwv"\n')}
    assert run_check(files, "--engine", demo_directory)[:2] == (1, [("unknown-word", None)])
    status, _, summary = run_check(files, "--engine", demo_directory, "--skip", "unknown-word")
    assert status == 0 and "Hidden by --skip: unknown-word 1." in summary


@pytest.mark.parametrize(
    ("entry", "expected"),
    [
        (format_plural("One file", "%d files", ["%d archivo", "%d archivos"]), []),
        (format_plural("1 file", "%d files", ["%d archivo", "%d archivos"]), []),
        (format_plural("One file", "%d files", ["Un archivo", "%d archivos"]), []),
        (format_plural("%d file", "%d files", ["Un archivo", "%d archivos"]), []),
        (
            format_plural("One file", "%d files", ["%s archivo", "%d archivos"]),
            [("placeholder", "msgstr[0]")],
        ),
        (format_plural("%d file", "%d files", ["%d archivo", "archivos"]), [("placeholder", "msgstr[1]")]),
        (format_plural("%d file", "%d files", ["%d archivo", ""]), [("empty", "msgstr[1]")]),
        (format_plural("%d file", "%d files", ["%d archivos"]), [("plural", "msgstr[0]")]),
        (format_plural("%d in %s", "%d in %s", ["Uno en %s", "%d en %s"]), [("placeholder", "msgstr[0]")]),
        (
            format_plural("A day", "%d days", ["Un día", "%d días"], "python-format"),
            [("placeholder", "msgstr[0]")],
        ),
        ('msgid "Go\\n"\nmsgstr "Ir"\n', [("syntax", None)]),
    ],
)
def test_po_forms_are_checked_as_msgfmt_does(run_check, entry, expected):
    assert run_check({"a.po": build_po(entry, extra_headers=SPANISH_RULE)}, "--source", "en")[1] == expected


def test_a_form_that_also_serves_21_needs_the_count(run_check):
    entry = format_plural("One file", "%d files", ["Один файл", "%d файла", "%d файлов"])
    findings = run_check({"a.po": build_po(entry, "ru", RUSSIAN_RULE)}, "--source", "en")[1]
    assert findings == [("placeholder", "msgstr[0]")]


def test_json_is_paired_by_key(run_check):
    source = {"a": "Open {x}", "b": {"c": ["Row 1", "Row 2"]}, "save": "Save"}
    target = {"guardar": "Guardar", "b": {"c": ["Fila 1", "Fila 3"]}, "a": "Abrir {x}"}
    findings = run_check({"en.json": source, "es.json": target}, "--source", "en", "--target", "es")[1]
    assert findings == [("number", "b.c[1]"), ("key", "save"), ("key", "guardar")]


@pytest.mark.parametrize(
    ("language", "forms", "expected"),
    [
        ("es", {"one": "{{count}} día", "other": "{{count}} días"}, []),
        ("es", {"one": "Un día", "many": "{{count}} de días", "other": "{{count}} días"}, []),
        ("ja", {"other": "{{count}}日"}, []),
        ("es", {"one": "Un día", "few": "{{count}} días", "other": "{{count}} días"}, [("key", "day_few")]),
        (
            "ru",
            {"one": "Один день", "few": "{{count}} дня", "other": "{{count}} дня"},
            [("placeholder", "day_one"), ("key", "day_many")],
        ),
    ],
)
def test_plural_keys_are_those_of_the_target_language(run_check, language, forms, expected):
    source = {"day_one": "One day", "day_other": "{{count}} days"}
    files = {"en.json": source, "out.json": {f"day_{name}": text for name, text in forms.items()}}
    assert run_check(files, "--source", "en", "--target", language)[1] == expected


def test_i18next_v3_plurals_need_the_target_forms(run_check):
    source = {"a": "One file", "a_plural": "{{count}} files"}
    numbered = {"a_0": "{{count}} файл", "a_1": "{{count}} файла", "a_2": "{{count}} файлов"}
    two_forms = {"a": "Один файл", "a_plural": "{{count}} файлов"}
    for language, target, expected in [
        ("ru", numbered, []),
        ("ru", numbered | two_forms, []),
        ("ru", numbered | {"a_0": "Один файл"}, [("placeholder", "a_0")]),
        ("ru", two_forms, [("key", key) for key in numbered]),
        ("es", {"a": "{{count}} archivo", "a_plural": "{{count}} archivos"}, []),
    ]:
        files = {"en.json": source, "target.json": target}
        assert run_check(files, "--source", "en", "--target", language)[1] == expected


def test_segments_without_text_are_not_counted_as_untranslated(run_check):
    units = [build_trans_unit(source, None) for source in ("", ' <x id="1"/>', 'Shut <x id="1"/>')]
    _, _, errors = run_check({"a.xlf": build_xliff1(build_trans_unit() + "".join(units))})
    assert "Segments skipped: 2 without text, 1 not translated." in errors
