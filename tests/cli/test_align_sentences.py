import json

import pytest

from phrasewright import demo
from phrasewright.cli import main
from phrasewright.engine import sentence_pairs
from phrasewright.engine.sentence_pairs import align_documents, align_sentences
from phrasewright.errors import InputError
from phrasewright.formats.pairs import read_corpus

ENGLISH = (
    'Model X200 weighs 14 kg and is sold as "Aurora".\n\n'
    "Open valve 7 and wait for 30 minutes. Close valve 9 when the pressure reaches 45 bar.\n\n"
    "=A1 shows the total for 2024.\n"
)
SPANISH = (
    'El modelo X200 pesa 14 kg y se vende como "Aurora".\n\n'
    "Abra la válvula 7, espere 30 minutos y cierre la válvula 9 cuando la presión llegue a 45 bar.\n\n"
    "=A1 muestra el total de 2024.\n"
)
PAIRS = list(zip(*(text.strip().split("\n\n") for text in (ENGLISH, SPANISH)), strict=True))


@pytest.fixture
def files(tmp_path):
    paths = tmp_path / "manual.en.txt", tmp_path / "manual.es.txt"
    paths[0].write_text(ENGLISH, "utf-8")
    paths[1].write_text(SPANISH, "cp1252", newline="\r\n")
    return paths


def run_command(*arguments):
    main(["align", "sentences", *map(str, arguments)])


def read_pairs(path):
    [file] = read_corpus(path, "en", "es")
    return list(zip(file.sources, file.targets, strict=True))


def test_standard_output_is_a_corpus(files, tmp_path, capsys):
    run_command(*files)
    (tmp_path / "pairs.tsv").write_text(capsys.readouterr().out, "utf-8")
    assert read_pairs(tmp_path / "pairs.tsv") == PAIRS


@pytest.mark.parametrize("suffix", [".tmx", ".tsv", ".csv"])
def test_an_output_file_is_a_corpus(files, tmp_path, suffix):
    run_command(*files, "-o", tmp_path / f"pairs{suffix}")
    assert read_pairs(tmp_path / f"pairs{suffix}") == PAIRS


@pytest.mark.parametrize(
    ("options", "expected"),
    [([], [([1], [1]), ([2, 3], [2]), ([4], [3])]), (["--lines"], [([1], [1]), ([3], [3]), ([5], [5])])],
)
def test_json_numbers_sentences_or_lines(files, capsys, options, expected):
    run_command(*files, "--json", *options)
    beads = json.loads(capsys.readouterr().out)
    assert [(bead["source_lines"], bead["target_lines"]) for bead in beads] == expected
    assert all(0.5 < bead["confidence"] <= 1 for bead in beads)


def test_the_minimum_confidence_omits_pairs_and_reports_them(files, capsys):
    second = sorted(bead.confidence for bead in align_documents(*files).beads)[1]
    run_command(*files, "--min-confidence", second)
    out, err = capsys.readouterr()
    assert out.count("\n") == 2
    assert "Pairs: 2, and 1 more" in err


def test_tags_are_numbered_through_a_pair(tmp_path):
    (tmp_path / "a.html").write_text("<p>Open <b>valve 7</b> now. Close <i>valve 9</i> later.</p>")
    (tmp_path / "b.md").write_text("Abra ya la **llave 7** y cierre luego la *llave 9* también.", "utf-8")
    [pair] = align_documents(tmp_path / "a.html", tmp_path / "b.md").beads
    assert pair.source == "Open <g1>valve 7</g1> now. Close <g2>valve 9</g2> later."
    assert pair.target == "Abra ya la <g1>llave 7</g1> y cierre luego la <g2>llave 9</g2> también."


def test_chinese_sentences_are_joined_without_a_space():
    [pair] = align_sentences(
        ["Open valve 7 and close valve 9."], ["打开阀门7。", "关闭阀门9。"], ("en", "zh")
    )
    assert pair.target == "打开阀门7。关闭阀门9。"


def test_an_engine_helps_in_either_direction(engine):
    [memory] = read_corpus(demo.MEMORY, "en", "es")
    pairs = list(zip(memory.sources, memory.targets, strict=True))[100:130]
    english, spanish = [pair[0] for pair in pairs], [pair[1] for index, pair in enumerate(pairs) if index % 4]
    for step in (1, -1):
        sides, languages = (english, spanish)[::step], ("en", "es")[::step]
        baseline, with_engine = (
            sum(
                b.confidence
                for b in align_sentences(*sides, languages, engine=optional_engine)
                if (b.source, b.target)[::step] in pairs
            )
            for optional_engine in (None, engine)
        )
        assert with_engine > baseline + 1
    with pytest.raises(InputError, match="en-es, but the documents are en-fr"):
        align_sentences(english, spanish, ("en", "fr"), engine=engine)


def test_no_input_and_no_earlier_output_is_overwritten(files, tmp_path):
    with pytest.raises(SystemExit, match="is an input"):
        run_command(*files, "-o", tmp_path / "new" / ".." / files[0].name, "--overwrite")
    output = tmp_path / "pairs.tsv"
    output.write_text("corrected")
    with pytest.raises(SystemExit, match="--overwrite"):
        run_command(*files, "-o", output)
    assert (files[0].read_text("utf-8"), output.read_text()) == (ENGLISH, "corrected")
    run_command(*files, "-o", output, "--overwrite")
    assert read_pairs(output) == PAIRS


def test_bad_input_is_named(files, tmp_path, monkeypatch):
    (tmp_path / "empty.txt").write_text("\n \n")
    (tmp_path / "plain.txt").write_text(SPANISH, "utf-8")
    for arguments, message in [
        ((files[0], tmp_path / "empty.txt"), "empty.txt holds no text"),
        ((files[0], tmp_path / "absent.txt"), "absent.txt"),
        ((files[0], files[0]), "the same text"),
        ((*files, "--min-confidence", 50), "from 0"),
        ((files[0], tmp_path / "plain.txt", "-o", tmp_path / "pairs.tmx"), "--source and --target"),
    ]:
        with pytest.raises(SystemExit, match=message):
            run_command(*arguments)
    assert not (tmp_path / "pairs.tmx").exists()
    monkeypatch.setattr(sentence_pairs, "MAX_SENTENCES", 3)
    with pytest.raises(SystemExit, match=r"manual\.en\.txt has 4 sentences"):
        run_command(*files)


def test_most_gold_links_of_an_ocr_document_are_found(shared_data):
    directory = shared_data / "sentence-alignment"
    beads = align_documents(directory / "dev.de", directory / "dev.fr", lines=True).beads
    actual = {f"{[n - 1 for n in b.source_lines]}:{[n - 1 for n in b.target_lines]}" for b in beads}
    gold = set((directory / "dev.defr").read_text().splitlines())
    assert 2 * len(actual & gold) / (len(actual) + len(gold)) > 0.85
