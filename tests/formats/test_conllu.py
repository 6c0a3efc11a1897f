import gzip

import pytest
from hypothesis import given
from treebanks import random_trees

from phrasewright.errors import InputError
from phrasewright.formats.conllu import MAX_WORDS, Sentence, format_conllu, parse_conllu, read_conllu

TEXT = """# sent_id = s1
1\tVoy\tir\tVERB\t_\tPerson=1|Number=Sing\t0\troot\t_\t_
2-3\tal\t_\t_\t_\t_\t_\t_\t_\t_
2\ta\ta\tADP\t_\t_\t4\tcase\t_\t_
3\tel\tel\tDET\t_\t_\t4\tdet\t_\t_
3.1\tir\tir\tVERB\t_\t_\t_\t_\t1:conj\t_
4\trío\trío\tNOUN\t_\t_\t1\tobl\t1:obl\tSpaceAfter=No
5\t.\t.\tPUNCT\t_\t_\t1\tpunct\t_\t_
"""


def parse_text(text):
    return list(parse_conllu(text.split("\n"), "a.conllu"))


def format_rows(*heads_and_arcs):
    return "\n".join(f"{n}\t_\tw\t_\t_\t_\t{h}\t_\t{a}\t_" for n, (h, a) in enumerate(heads_and_arcs, 1))


def test_words_tokens_and_spaces():
    [sentence] = parse_text(TEXT)
    assert [node.head for node in sentence.nodes] == [-1, 3, 3, 0, 0]
    assert (sentence.nodes[1].token, sentence.nodes[1].token_word_count) == ("al", 2)
    assert [node.space_after for node in sentence.nodes] == [True, True, True, False, True]
    assert sentence.nodes[0].feats == "Number=Sing|Person=1"
    assert parse_text(format_conllu(sentence))[0].nodes == sentence.nodes


def test_the_shared_task_has_lemmas_for_forms_and_only_its_hints_are_kept():
    [sentence] = parse_text("7\tcat\t_\tNOUN\tNN\tlin=-2|original_id=4|id1=3|Number=Sing\t0\troot\t_\t_")
    node = sentence.nodes[0]
    assert (node.lemma, node.feats, node.hint, node.origin) == ("cat", "Number=Sing", -2, ())


@pytest.mark.parametrize(
    "content",
    [
        TEXT.encode("utf-8-sig"),
        TEXT.encode("utf-16"),
        gzip.compress(TEXT.encode()),
        f"\n\n{TEXT}\n \n\t\t\n".replace("\n", "\r\n").encode(),
        TEXT.replace("\t", "  ").encode(),
        TEXT.replace("\t_\t", "\t\t").replace("\t_\n", "\t\n").encode(),
        TEXT.replace("í", "i\u0301").replace("\n", " \n").encode(),
    ],
)
def test_encoding_and_whitespace_variants_parse_equally(tmp_path, content):
    (tmp_path / "a").write_bytes(content)
    assert [sentence.nodes for sentence in read_conllu(tmp_path / "a")] == [parse_text(TEXT)[0].nodes]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (TEXT.replace("\t1\tobl", "\t2\tobl"), r"a.conllu, line \d, sentence 1 \(s1\): .* is on a cycle"),
        (TEXT + "\n" + format_rows((0, "_"), (9, "_")), "line 11, sentence 2: the head 9 is missing"),
        (format_rows((0, "_"), ("_", "_")), "line 2, sentence 1: the head _ is missing"),
        (format_rows((0, "_"), (0, "_")), "line 2.*second root"),
        (format_rows((1, "_")), "cycle"),
        (TEXT + TEXT, "line 10.*id 1 is taken"),
        ("The cat sleeps.", "line 1.*3 columns"),
        (TEXT.replace("2-3", "2-9"), "line 3.*covers no run"),
        (TEXT.replace("Person=1", "lin=left"), "line 2.*not a number"),
        (format_rows(("_", "2:1"), ("_", "1:1")), "cycle"),
        (format_rows(("_", "_"), ("_", "1:1"), ("_", "_")), "line 3.*cut off"),
        (format_rows(("_", "_"), ("_", "5:1")), "line 2.*head 5 is missing"),
        (format_rows((0, "_"), *[(1, "_")] * MAX_WORDS), "over 1,000 nodes"),
    ],
)
def test_errors_name_the_sentence_and_the_line(text, message):
    with pytest.raises(InputError, match=message):
        parse_text(text)


@given(random_trees())
def test_any_tree_round_trips(nodes):
    assert parse_text(format_conllu(Sentence(nodes)))[0].nodes == nodes
