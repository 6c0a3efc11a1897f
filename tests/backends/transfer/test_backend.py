"""The transfer and gloss methods."""

import shutil

import pytest
from treebanks import generate_parallel

import phrasewright
from phrasewright.cli import main
from phrasewright.deep.parsing.udpipe import Parser
from phrasewright.deep.tree import format_text
from phrasewright.engine.gloss import GlossEngine
from phrasewright.engine.transfer import TransferEngine
from phrasewright.errors import EngineError


@pytest.fixture(scope="module")
def transfer(transfer_directory):
    return TransferEngine.open(transfer_directory)


def test_raw_text_is_parsed_into_sentences(transfer_directory):
    first, second = Parser.open(transfer_directory.parent / "es").parse_lines(
        ["", "La vaca llama al gato. El perro ayuda a la tía."], "text"
    )
    assert [node.lemma for node in first.nodes] == ["el", "vaca", "llamar", "a", "el", "gato", "."]
    assert second.comments[0] == "# sent_id = 2.2"


def test_transfer_reorders_and_makes_words_agree(transfer):
    sources, targets = (
        [format_text(sentence.nodes) for sentence in side] for side in generate_parallel(20, seed=3)
    )
    actual = [translation.text for translation in transfer.translate_all(sources)]
    assert sum(text == target for text, target in zip(actual, targets, strict=True)) >= 16


def test_tags_enclose_the_translation_of_their_words(transfer):
    translation = transfer.translate("The <b>old</b> cows help the girl.")
    assert translation.text == "Las vacas <b>viejas</b> ayudan a la niña."


def test_the_gloss_keeps_the_order_and_the_capitals(gloss_directory):
    words = GlossEngine.open(gloss_directory).translate("Old cow, <b>CAT</b>!").text.split()
    assert words[0].startswith("¡Viej") and words[1:] == ["vaca,", "<b>GATO</b>!"]


def test_the_command_translates_a_document_by_the_chosen_method(transfer_directory, tmp_path, capsys):
    (tmp_path / "a.md").write_text("# The old cows help the girl.\n", "utf-8")
    command = ["translate", str(transfer_directory), str(tmp_path / "a.md"), "--method"]
    main([*command, "transfer"])
    assert capsys.readouterr().out == "# Las vacas viejas ayudan a la niña.\n"
    main([*command, "gloss"])
    assert capsys.readouterr().out.split()[2].startswith("viej")
    with pytest.raises(SystemExit, match="--method phrases"):
        main([*command, "gloss", "--beam", "2"])


def test_a_deleted_segment_is_in_no_file_after_retraining(transfer_directory, tmp_path):
    copy = shutil.copytree(transfer_directory, tmp_path / "engine")

    def find_files_with_secret():
        return {path.name for path in copy.rglob("*") if path.is_file() and b"pezcebra" in path.read_bytes()}

    assert "mappings.npz" in find_files_with_secret()
    memory = phrasewright.Engine.open(copy).memory
    memory.delete_segments([segment.id for segment in memory.segments() if "pezcebra" in segment.target])
    phrasewright.train(copy, threads=1)
    assert not find_files_with_secret()
    with pytest.raises(EngineError, match="deep transfer"):
        TransferEngine.open(copy)
