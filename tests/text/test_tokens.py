import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from phrasewright.text.moses import MosesTokenizer, escape, unescape
from phrasewright.text.tokens import Tokenizer, TokenKind

ENGLISH_TOKENIZER = Tokenizer("en")


def list_token_texts(text, tokenizer=ENGLISH_TOKENIZER):
    return [token.text for token in tokenizer.tokenize(text)]


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("en", "It's 3.5 km (or 1,000 m).", "It|'s|3.5|km|(|or|1,000|m|)|."),
        ("en", "Use sys.stdin, not a built-in...", "Use|sys.stdin|,|not|a|built|-|in|..."),
        ("en", "50%de 100% sure", "50|%|de|100|%|sure"),
        ("en", "if a < b and <file name>", "if|a|<|b|and|<|file|name|>"),
        (
            "en",
            "R&D and/or a 2-day, 3.5mm, mid-2016 &Save",
            "R&D|and|/|or|a|2|-|day|,|3.5mm|,|mid|-|2016|&Save",
        ),
        ("ja", "https://a.org/xを$HOMEで", "https://a.org/x|を|$HOME|で"),
        ("fr", "L'amitié\u00a0: qu’il", "L'|amitié|:|qu’|il"),
        ("es", "¿Sí? «No»", "¿|Sí|?|«|No|»"),
        ("hi", "हिन्दी भाषा।", "हिन्दी|भाषा|।"),
        ("ta", "தமிழ் மொழி", "தமிழ்|மொழி"),
        ("fa", "می\u200cخواهم بروم", "می\u200cخواهم|بروم"),
        ("zh", "我们喜欢Python。", "我们|喜欢|Python|。"),
        ("th", "ภาษาไทย", "ภาษา|ไทย"),
    ],
)
def test_text_is_split_into_expected_tokens(language, text, expected):
    assert list_token_texts(text, Tokenizer(language)) == expected.split("|")


@pytest.mark.parametrize(
    ("kind", "spans"),
    [
        (
            TokenKind.PLACEHOLDER,
            ["%s", "%1$s", "%.2f", "%ld", "%(name)s", "%1", "%PRODUCTNAME", "%%", "$HOME", "&amp;"],
        ),
        (TokenKind.PLACEHOLDER, ["{name}", "{0:>4}", "{}", "{{ user.name }}", "${path}", "[X4X]", "$(ARG1)"]),
        (TokenKind.URL, ["https://example.com/a_(b)?c=1&d=%20", "www.example.com", "ana@example.com"]),
        (TokenKind.EMOJI, ["😀", "👩🏽‍🚀", "🇪🇸", "1️⃣"]),
        (TokenKind.TAG, ["<b>", "</b>", "<br/>", '<a href="x y" hidden>', "<1>", "<!-- a note -->"]),
        (TokenKind.PLACEHOLDER, ["{0}:{1}", "%d/%d", ":name"]),
        (
            TokenKind.NUMBER,
            ["2016", "٣٤", "1,000.5", "1 000 000", "1'000", "-5", "−5", "+5", ".5", "$20", "50€"],
        ),
        (TokenKind.NUMBER, ["10–20", "1.5-2.5", "1/2", "2^10", "2016-02-26", "9:00", "555-0100"]),
        (
            TokenKind.CODE,
            ["--dry-run", "-v", "/home/user/file", "~/notes", "C:\\Users\\a.txt", "Lib/email/utils.py"],
        ),
        (
            TokenKind.CODE,
            ["my-new-file.txt", "example.com/help/new-user", "1.2.3-beta.4", "@user", "#channel"],
        ),
    ],
)
def test_protected_spans_are_one_token(kind, spans):
    for span in spans:
        _, _, token, _, _ = ENGLISH_TOKENIZER.tokenize(f"See ({span}).")
        assert (token.text, token.kind) == (span, kind)


def test_nfd_input_gives_nfc_text_with_original_offsets():
    [_, token] = ENGLISH_TOKENIZER.tokenize(unicodedata.normalize("NFD", "un café"))
    assert token == ("café", 3, 8, TokenKind.WORD)


@given(st.text() | st.text("ab <>{}%$/.'=\"1é中\u0301\u00a0\t"))
def test_tokens_are_in_order_and_lose_only_white_space(text):
    position = 0
    for token in ENGLISH_TOKENIZER.tokenize(text):
        assert not text[position : token.start].replace("\u200b", "").strip()
        assert token.start >= position
        assert unicodedata.normalize("NFC", text[token.start : token.end]) == unicodedata.normalize(
            "NFC", token.text
        )
        position = token.end
    assert not text[position:].replace("\u200b", "").strip()


def test_moses_tokenizer_keeps_protected_tokens():
    assert list_token_texts("Don't use built-in %1$s.", MosesTokenizer("en")) == [
        "Don",
        "'t",
        "use",
        "built-in",
        "%1$s",
        ".",
    ]


@given(st.text("a&;<|amp#124"))
def test_moses_escapes_round_trip(text):
    assert unescape(escape(text)) == text
    assert "|" not in escape(text)


@given(st.text('aéЖ(".,:;?!)»¿', max_size=7))
def test_fast_path_for_plain_words_agrees_with_the_pattern(chunk):
    assert ENGLISH_TOKENIZER.tokenize_chunk(chunk) == tuple(ENGLISH_TOKENIZER._scan_chunk(chunk))
