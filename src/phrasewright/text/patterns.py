"""Token patterns, in the version 1 syntax of `regex`. All match in linear time."""

UNSPACED = (
    r"[[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}ー]&&[\p{L}\p{M}]]"
)
_LETTER = rf"[[\w\u00AD]--{UNSPACED}]"

# A period is part of a word, as in `os.path` and `v1.2`, unless a capitalised word follows it.
_JOINER = r"\.(?!\p{Lu}\p{Ll}++\b)|(?<=\d)[,:](?=\d)|·|[<>!=]?=|&(?!#?\w{1,30};)"
WORD = rf"(?:&(?=\p{{L}}))?{_LETTER}++(?:(?:{_JOINER}){_LETTER}++)*+"
APOSTROPHE = r"(?<=\p{L})['’‘´](?=\p{L})"
_TYPED_QUOTES = r"(?<![^\s(\[]),,(?=[^\s,])|(?<!')''(?!')"  # ,,so'' stands for „so”
MARK = rf"\.{{2,}}|-{{2,}}|{_TYPED_QUOTES}|[^\s\u200B]\p{{M}}*+"

_ATTRIBUTE_NAME = r"[\w:.\-]++"
_ATTRIBUTE_VALUE = r"""\s*+=\s*+(?:"[^"<]*+"|'[^'<]*+'|[^\s"'<>]++)"""
# An attribute with a value distinguishes `<input disabled type="a">` from the words in `<file name>`.
TAG = (
    rf"</?\w[\w:.\-]*+(?:(?=[^<>=]*+=)(?:\s++{_ATTRIBUTE_NAME}(?:{_ATTRIBUTE_VALUE})?)++)?\s*+/?>"
    r"|<!--[^<>]*+(?<=--)>"
)

# A number with its sign, currency and separators; or a range, fraction, date or time made of several.
SPACED_THOUSANDS = r"(?<![\d.,])\d{1,3}(?:[ \u00A0\u202F\u2009]\d{3}(?!\d))++"
_DIGITS = rf"(?:{SPACED_THOUSANDS}|\d++)"
_NUMBER_PREFIX = r"(?:(?<![^\s(\[=])[\-−+±])?\p{Sc}?(?:(?<![\w.])\.)?"
_SPACED_CURRENCY = r"[ \u00A0\u202F][$€£¥](?![\w{(]| ?\d)"
_SPACED_TIME = r"(?<!\d)[012]?\d[ \u00A0]?h[ \u00A0]?[0-5]\d(?!\w)"
SPACED_NUMBER = rf"{_SPACED_TIME}|(?:{SPACED_THOUSANDS}|\d)(?:{_SPACED_CURRENCY})?"
ORDINAL = r"\d++(?:st|nd|rd|th|ème|[eè]|\.?[ºª])|1(?:er|re|ère)"
NUMBER = (
    rf"(?:{_SPACED_TIME}|{ORDINAL}|{_NUMBER_PREFIX}{_DIGITS}(?:[.,:/\-\u2010\u2011–'’^٫٬]{_DIGITS}(?!{_LETTER}))*+"
    rf"(?:\p{{Sc}}|{_SPACED_CURRENCY})?)(?!{_LETTER}|[.,:]\d)"
)

_BRACED_PLACEHOLDER = "|".join(
    [
        r"\{\{\{[^{}]{1,80}\}\}\}|\{\{[^{}]{1,80}\}\}",  # i18next, Angular, Mustache
        r"\{%[^{}]{1,200}%\}|[$#]\{[^{}]{1,80}\}",  # Jinja; JavaScript, shells, Ruby
        r"[$%]?\{[\w.\[\]\-]*+(?:[!:][^{}\s]*+|, ?\w+(?:, ?\w+)?)?\}",
        r"\{(?: [$\-]?[\w.\-]++ |\$[\w\-]++)\}",  # Fluent
        r"\{ ?[\w.]++ ?, ?(?:number|date|time|spellout|ordinal|duration) ?(?:,[^{}]{1,80})?\}",  # ICU, Java
        # Python and .NET, with an alignment, a nested field or a space in the format
        r"\{[\w.]*+(?:, ?-?\d++)?(?::(?! [^<>^\d])(?:[^{}\t\n]|\{\w*+\}){1,40}+)?\}",
    ]
)
MESSAGE_REFERENCE = r"\$t\([^()]{1,200}\)|@(?:\.\w++)?:(?:[\w.\-]{0,200}\w|\([^()]{1,200}\))"  # i18next, Vue
_RESTRUCTURED_TEXT = (
    r"(?<![\w:]):[a-zA-Z][\w:+.\-]{0,40}:`[^`]{1,600}`"  # a role
    r"|(?<!`)``(?![\s`])(?:[^`]|`(?!`)){1,400}+(?<!\s|'')``"  # a literal
    r"|(?<![\w`])`[^`\s][^`]{0,600}`__?(?!\w)"  # a link
)
_PRINTF_ARGUMENT = r"\d++\$|\(\w++\)|\[\d++\]"  # POSIX, Python, Go
_PRINTF_SIZE = r"(?:\d+|\*(?:\d+\$)?)?(?:\.(?:\d+|\*(?:\d+\$)?))?"
_PRINTF = rf"%(?:{_PRINTF_ARGUMENT})?[\-+#0]*+{_PRINTF_SIZE}(?:hh|ll|[hlLjzt](?=[diouxXfeg]))?[a-zA-Z@]"
_SPACE_FLAG_PRINTF = r"(?<![\d%]|\d\s)% \d*+(?:\.\d++)?[df](?![\w'’])"
# `_PRINTF` would match only a prefix of these. No letter may follow, since prose has such sequences too.
_EXTENDED_PRINTF = r"(?<!\d)%(?:{})(?!\p{{L}})".format(
    "|".join(
        [
            r"(?:\d++\$)?#@\w++@",  # Apple's plural variables
            rf"(?:\d++\$)?[\-+#0]*+{_PRINTF_SIZE}(?:<PRI\w++>|l[sc]|q[+#]?[a-zA-Z]|Ln)",  # C, GCC, Qt
            rf"(?:\d++\$|<)?[\-+#0]*+(?:[',(]|'.(?=\d))[\-+#0]*+{_PRINTF_SIZE}l{{0,2}}[dfisu]",  # grouping
            r"(?:\d++\$|<)?[tT][a-zA-Z]|<[ds](?![\w>%])",  # Java
            rf"(?:<\w++>|\d++:)[\-+#0]*+{_PRINTF_SIZE}[dfgsux]",  # Ruby, Object Pascal
            r"\|[^|\s]{1,20}\||\d++%(?![\d%(])",  # Boost
        ]
    )
)
_SPACED_PLACEHOLDERS = "|".join(
    [
        _BRACED_PLACEHOLDER,
        MESSAGE_REFERENCE,
        _RESTRUCTURED_TEXT,
        _SPACE_FLAG_PRINTF,
        r"%\([^()%]{1,60}\)[\-+#0]*+[\d.]*+[a-zA-Z](?!\p{L})",  # %(user name)s
        r"%<[^<>]{1,80}%>|<%[^%]{1,200}%>",  # GCC's quotes; ERB
    ]
)
_PLACEHOLDERS = "|".join(
    [
        _SPACED_PLACEHOLDERS,
        # %file%, but not the start of %dx%d or %ld%%
        r"(?<!\d)%[A-Za-z_](?:\w{3,60}%(?![\w(])|\w{1,2}%(?![\w%(]|[.\-]\w))",
        r"%[A-Z][A-Z_\d]++%?|%%",  # %PRODUCTNAME, %PATH%
        _EXTENDED_PRINTF,
        rf"(?<!\d){_PRINTF}|{_PRINTF}(?!\p{{L}})",  # but not the "%d" of "50%de"
        r"%\d++",
        r"\$\(\w+\)|\$[A-Za-z_][A-Za-z_\d]++\$?|(?<!\w)\$[a-z](?!\w)",
        r"(?<![^\s(]):[a-z_]{2,}+(?![\w:])",  # :name
        r"(?<!~)~(?:\d++@\*~)?(?:\d*+,[\d,]*+)?[:@]{0,2}(?:[aAdDfFpPrRsS](?!\w)|%)",  # Lisp, Scheme
        r"(?<![^\s(\"'])\|\w[\w\-]{0,60}\|(?![^\s.,;:!?)\"'_])",  # a reStructuredText substitution
        r"\[(?:\d++|#\w*+)\]_(?!\w)",  # a reStructuredText footnote
        r"\[[A-Z]*+\d++[A-Z]++\]",
        r"&(?:[A-Za-z]\w{1,30}|#\w{1,8});",
        r"\\[nrt](?![a-z])",
    ]
)
# The lookaheads reject most positions before any alternative is tried.
SPACED_PLACEHOLDER = rf"(?=[{{$#%@:`<])(?:{_SPACED_PLACEHOLDERS})"
SINGLE_PLACEHOLDER = rf"(?=[{{$#%@:`<~|\[&\\])(?:{_PLACEHOLDERS})"
# `%d/%d` is one token. The subroutine call halves the compile time; the bound prevents quadratic time.
PLACEHOLDER = rf"(?P<placeholder>{SINGLE_PLACEHOLDER})(?:[.:/\-x×]{{0,2}}(?&placeholder)){{0,50}}+"

_URL_END = r"""\s<>"()\[\]«»“”‘’。，、；：！？（）「」"""
_EMAIL = r"[A-Za-z\d][A-Za-z\d._+\-]{0,63}@[A-Za-z\d\-]++(?:\.[A-Za-z\d\-]++)++"

_PATH_CHAR = r"[A-Za-z\d_.\-]"
_CODE_START = rf"(?<!{_LETTER}|[./\\\-<])"
_CODE_END = rf"(?<![.\-])(?!{_LETTER})"
CODE = (
    _CODE_START
    + "(?:{})".format(
        "|".join(
            [
                rf"--[A-Za-z]{_PATH_CHAR}{{0,80}}|-[A-Za-z]",  # options
                r"[@#][A-Za-z]\w{1,80}(?<=[A-Za-z\d_])",  # handles and channels
                # Absolute and dot-relative paths.
                rf"(?:(?:~|\.\.?)?/|[A-Za-z]:\\){_PATH_CHAR}{{1,200}}(?:[/\\]{_PATH_CHAR}{{0,200}}){{0,50}}",
                # Extensions and hidden files. Within a word or after a mark, the period ends a sentence.
                rf"(?<![^\s(\[*\"'`“‘„«])\.(?:[a-z]|[A-Z]{{2}})(?:{_PATH_CHAR}|/){{0,200}}",
                # Unlike "and/or" and "built-in", a relative path or a file name has an extension.
                rf"(?=[A-Za-z\d_/\\\-]{{1,200}}\.[a-z\d])(?=[\w.]{{1,200}}[/\\\-]\w)(?:{_PATH_CHAR}|[/\\]){{3,400}}",
            ]
        )
    )
    + _CODE_END
)

_PICTOGRAPH = r"\p{Extended_Pictographic}[\p{Emoji_Modifier}\uFE0F\U000E0020-\U000E007F]*+"
EMOJI = rf"{_PICTOGRAPH}(?:\u200D{_PICTOGRAPH})*+|\p{{Regional_Indicator}}{{1,2}}|[\d#*]\uFE0F?\u20E3"


def build_url_pattern(in_unspaced_text: bool) -> str:
    """Return the pattern of a URL or email address.

    With `in_unspaced_text`, a URL also ends at the first letter of a script that has no spaces.
    """
    character = f"[^{_URL_END}{UNSPACED if in_unspaced_text else ''}]"
    return rf"(?:[a-zA-Z][a-zA-Z+]{{1,15}}://|www\.|mailto:)(?:{character}|\({character}*+\))+(?<![.,;:!?'])|{_EMAIL}"
