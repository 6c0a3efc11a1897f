from hypothesis import given
from hypothesis import strategies as st

from phrasewright.corpus.tokenised import tokenise_corpus
from phrasewright.corpus.truecase import truecase_corpus
from phrasewright.segments.language import Language
from phrasewright.text.tokens import Tokenizer


def truecase_lines(lines):
    text, vocabulary, openers = truecase_corpus(tokenise_corpus(lines, Tokenizer("en")), "en")
    return [text.select_sentences([n]).words.tolist() for n in range(text.size)], vocabulary, openers


def test_only_words_that_are_usually_lower_case_are_lowered():
    ids, vocabulary, _ = truecase_lines(["The map of Spain.", "Spain has 2 <b>PDF</b> maps. The %s."])
    assert [" ".join(vocabulary.words[word] for word in line) for line in ids] == [
        "the map of Spain .",
        "Spain has @num@ PDF maps . the @placeholder@ .",
    ]


def test_marks_that_open_sentences_are_learnt():
    lines = ["he said: Go now, go and go on, go"] * 6
    assert truecase_lines(lines)[2] == [":"]


@given(
    st.lists(
        st.lists(
            st.sampled_from(["Ab", "ab", "Cd", "AB", ".", '"', "7", "<b>", "<a x='é é'>", "000", ""])
        ).map(" ".join),
        min_size=1,
    )
)
def test_a_sentence_is_encoded_for_translating_as_it_was_for_training(lines):
    ids, vocabulary, openers = truecase_lines(lines)
    language = Language("en", "phrasewright", vocabulary, frozenset(openers))
    assert [language.encode(language.tokenize_words(line)) for line in lines] == ids
