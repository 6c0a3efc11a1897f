"""The editor's findings agree with `check` on plural forms."""

import io
import json
import shutil

from bilingual import build_po

from phrasewright.workbench.editing import Edit, JobEditor
from phrasewright.workbench.engine_handle import EngineHandle
from phrasewright.workbench.files import Upload
from phrasewright.workbench.job_files import add_job


def build_plural(singular, flag="c-format"):
    return build_po(f'#, {flag}\nmsgid "{singular}"\nmsgid_plural "%d cups"\nmsgstr[0] ""\nmsgstr[1] ""\n')


CASES = [
    ("a.po", build_plural("%d cup"), 1, "Una taza", []),
    ("a.po", build_plural("One cup"), 1, "%d taza", []),
    ("a.po", build_plural("One cup"), 1, "%s taza", ["placeholder"]),
    ("a.po", build_plural("%d cup"), 2, "Unas tazas", ["placeholder"]),
    ("a.po", build_plural("%d cup", "python-format"), 1, "Una taza", ["placeholder"]),
    ("a.json", json.dumps({"a_one": "One cup", "a_other": "{{count}} cups"}), 1, "{{count}} taza", []),
    ("a.json", json.dumps({"a": "{n, plural, one {# cup} other {# cups}}"}), 1, "Una taza", []),
    ("a.json", json.dumps({"a": "{n, plural, one {# cup} other {# cups}}"}), 2, "Tazas", ["placeholder"]),
]


def test_a_count_is_optional_only_where_the_form_implies_it(demo_directory, tmp_path, subtests):
    handle = EngineHandle("coffee", shutil.copytree(demo_directory, tmp_path / "coffee"), 1, False)
    for name, content, number, text, expected in CASES:
        with subtests.test(content=content, text=text):
            job = add_job(handle, Upload(name, io.BytesIO(content.encode()))).id
            segment = JobEditor(handle, job).save_segment(number, Edit(text, ""))
            assert [finding.kind for finding in segment.findings] == expected
