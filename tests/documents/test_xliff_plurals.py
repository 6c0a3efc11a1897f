"""ICU plurals whose branches hold XLIFF inline codes."""

import pytest
from bilingual import build_trans_unit, build_xliff1, build_xliff2, build_xliff2_unit, write_file
from lxml import etree

from phrasewright.checks.files import check_files
from phrasewright.documents.document import Filled
from phrasewright.documents.messages import MessageTemplate
from phrasewright.documents.opening import open_document

ANGULAR_CODE = '<x id="INTERPOLATION" equiv-text="{{count}}"/>'


def translate_plural(tmp_path, version, source, language):
    """Return the written target, as text and as an element, after asserting that it passes `check`."""
    languages = "en", language
    if version == 1:
        attributes = f'source-language="en" target-language="{language}"'
        text = build_xliff1(build_trans_unit(source, None), attributes)
    else:
        text = build_xliff2(build_xliff2_unit(source, None), f'srcLang="en" trgLang="{language}"')
    document = open_document(write_file(tmp_path, "in.xlf", text), languages)
    template = MessageTemplate(document.units[0].source, languages)
    target = template.render(branch.replace("file", "doc") for branch, _ in template.sources)
    output = write_file(tmp_path, "out.xlf", document.render([Filled(target)]).decode())
    assert open_document(output, languages).units[0].translation == target
    assert [segment.findings for segment in check_files([output])] == [[]]
    return target, etree.parse(output).find(".//{*}target")


@pytest.mark.parametrize(
    ("language", "expected"),
    [
        ("es", "one {one doc} other {<x1/> docs}"),
        ("ru", "one {<x1/> docs} few {<x1/> docs} many {<x1/> docs} other {<x1/> docs}"),
        ("ja", "other {<x1/> docs}"),
    ],
)
def test_an_angular_plural_is_translated_with_the_target_categories(tmp_path, language, expected):
    source = f"{{VAR_PLURAL, plural, one {{one file}} other {{{ANGULAR_CODE} files}}}}"
    target, element = translate_plural(tmp_path, 1, source, language)
    assert target == f"{{VAR_PLURAL, plural, {expected}}}"
    assert [code.get("id") for code in element] == ["INTERPOLATION"] * expected.count("<x1/>")


def test_a_code_that_recurs_in_the_source_has_one_tag(tmp_path):
    source = f"{{n, plural, one {{{ANGULAR_CODE} file}} other {{{ANGULAR_CODE} files}}}}"
    target, element = translate_plural(tmp_path, 1, source, "ar")
    assert target.count("<x1/>") == len(element) == 6


@pytest.mark.parametrize(
    ("version", "code"),
    [
        (1, '<g id="N">#</g>'),
        (1, '<bpt id="N">[</bpt>#<ept id="N">]</ept>'),
        (1, '# <ph id="N">{kind}</ph>'),
        (2, '<pc id="N">#</pc>'),
        (2, '<sc id="N"/>#<ec startRef="N"/>'),
        (2, '# <ph id="N" disp="{{kind}}"/>'),
    ],
)
@pytest.mark.parametrize(("language", "branch_count"), [("ru", 4), ("ar", 6), ("ja", 2)])
def test_each_branch_gets_its_codes(tmp_path, version, code, language, branch_count):
    source = f"{{n, plural, one {{{code.replace('N', '1')} file}} other {{{code.replace('N', '2')} files}}}}"
    target, element = translate_plural(tmp_path, version, source, language)
    ids = [child.get("id") for child in element if child.get("id")]
    assert target.count("doc") == branch_count
    assert len(ids) == branch_count * code.count(" id=")
    if version == 2:
        assert len(set(ids)) == len(ids)
        assert [child.get("startRef") for child in element.iter("{*}ec")] in ([], ids)
