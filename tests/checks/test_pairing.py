import pytest
from document_samples import render_sample
from word_samples import build_run, build_word_file

from phrasewright.checks.files import check_files
from phrasewright.errors import InputError

FIRST, SECOND = "Open the lid. Wait 5 minutes.", "Add 2 cups."
TRANSLATIONS = ["Abra la tapa y", "espere 5 minutos.", "Añada 3 tazas."]
WRAPPED = (
    "Close the valve before you open the cover of the\npump, and wait until the warning lamp goes out.\n"
)


def check_pair(directory, suffix, source, target):
    """Return the kinds of findings for each pair."""
    paths = [directory / f"{name}{suffix}" for name in ("source", "target")]
    for path, content in zip(paths, (source, target), strict=True):
        path.write_bytes(content.encode() if isinstance(content, str) else content)
    return [[finding.kind for finding in pair.findings] for pair in check_files(paths, "en", "es")]


@pytest.mark.parametrize(
    ("suffix", "source"),
    [
        (".docx", build_word_file(f"{build_run(FIRST)}</w:p><w:p></w:p><w:p>{build_run(SECOND)}")),
        (
            ".html",
            f"<p>{FIRST}<p lang=es>Esto ya está traducido al español.<p lang=fr>Ceci reste.<p>{SECOND}",
        ),
        (".md", f"## {FIRST}\n\n- {SECOND}"),
    ],
    ids=["docx", "html", "md"],
)
def test_blocks_pair_regardless_of_sentence_count(tmp_path, suffix, source):
    target = render_sample(f"a{suffix}", source, TRANSLATIONS)
    assert check_pair(tmp_path, suffix, source, target) == [[], ["number"]]


def test_subtitles_pair_by_cue(tmp_path):
    cue = "1\n00:00:01,000 --> 00:00:02,000\n"
    assert check_pair(tmp_path, ".srt", f"{cue}- Who?\n- Me, 2.", f"{cue}¿Quién? Yo, 3.") == [["number"]]


def test_wrapped_text_pairs_by_paragraph(tmp_path):
    source = f"{WRAPPED}\n{SECOND}\n"
    target = render_sample("a.txt", source, ["Cierre la válvula.", TRANSLATIONS[2]])
    assert check_pair(tmp_path, ".txt", source, target) == [[], ["number"]]


@pytest.mark.parametrize(
    ("target", "expected"),
    [
        ("<p><code>x</code> con <a href=u>esto</a> <b>rojo</b> <b>grande</b>", []),
        ("<p><b>Grande rojo</b>: <a href=u>esto</a> con <a href=u>más</a> <code>x</code>", []),
        ("<p><b>Grande</b> <b>rojo</b> esto con <code>x</code>", ["tag", "tag"]),
        ("<p><b>Grande</b> <b>rojo</b> <a href=u>esto</a> con", ["tag"]),
        ("<p></p>", ["empty"]),
    ],
)
def test_codes_are_matched_by_kind(tmp_path, target, expected):
    source = "<p><b>Big</b> and <b>red</b>: <a href=u>this</a> with <code>x</code>"
    assert check_pair(tmp_path, ".html", source, target) == [expected]


def test_descriptions_pair_when_their_images_are_reordered(tmp_path):
    source, target = "![1 cup](a) or ![2 lids](b)", "![2 tapas](b) o ![1 taza](a)"
    assert check_pair(tmp_path, ".md", source, target) == [[], [], []]


def test_text_that_is_foreign_in_one_file_only_is_compared_as_text(tmp_path):
    source = build_word_file(build_run("Call ") + build_run("le numéro 12", '<w:lang w:val="fr-FR"/>'))
    assert check_pair(tmp_path, ".docx", source, build_word_file(build_run("Llame al número 12"))) == [[]]


def test_right_to_left_runs_are_not_added_formatting(tmp_path):
    source = build_word_file(build_run("1. Purpose"))
    target = render_sample("a.docx", source, ["الغرض"], languages=("en", "ar"))
    assert check_pair(tmp_path, ".docx", source, target) == [[]]


def test_a_missing_block_is_rejected(tmp_path):
    with pytest.raises(InputError, match=r"has 2 segments but .* has 1"):
        check_pair(tmp_path, ".md", "One\n\nTwo", "Uno")


def test_a_real_document_pairs_with_its_translation(tmp_path, shared_data):
    source = (shared_data / "formats" / "word-features.en.docx").read_bytes()
    target = render_sample("a.docx", source, lambda text: text.rstrip(".").lower())
    assert not any("tag" in kinds for kinds in check_pair(tmp_path, ".docx", source, target))


@pytest.mark.parametrize(
    ("source", "target", "expected"),
    [
        ("Text <u>that is</u> red.", "Texto<u></u> rojo.", []),
        ("Text <a href=x><u>that is</u></a> red.", "Texto<a href=x><u></u></a> rojo.", []),
        ("<a href=x>Text</a> <a href=y>that is</a> red.", "<a href=x>Texto</a><a href=y></a> rojo.", []),
        ("Text <u>that is</u> red.", "Texto<b></b> rojo.", ["tag", "tag"]),
        ("Text <a href=x>that is</a> red<a id=y></a>.", "Texto rojo<a id=y></a>.", ["tag", "tag"]),
    ],
)
def test_an_emptied_pair_is_not_missing(tmp_path, source, target, expected):
    assert check_pair(tmp_path, ".html", f"<p>{source}", f"<p>{target}") == [expected]
