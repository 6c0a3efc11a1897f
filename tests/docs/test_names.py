"""The import paths, public names and links that the docs show must exist."""

import inspect
import re
from annotationlib import Format
from contextlib import suppress
from pathlib import Path
from pkgutil import iter_modules, resolve_name

import pytest

import phrasewright

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
USER_PAGES = [page for page in PAGES if page.name != "architecture.md"]
PACKAGES = "|".join(module.name for module in iter_modules(phrasewright.__path__) if module.ispkg)
# A path that starts at the package or a subpackage. In the docs, `engine` is a variable.
IMPORT_PATH = re.compile(rf"(?:phrasewright\.|(?=(?!engine)(?:{PACKAGES})\.))([\w.]+)(?:\(|$)")
# A call whose arguments are parameter names, such as `engine.memory.exact(source, context)`.
CALL = re.compile(r"\.?([A-Za-z][\w.]*)\(((?:[a-z_*., ]|=\S+)*)\)")
# Calls of the user's own functions, and methods of results, by page.
UNSCOPED_CALLS = {"python.md": {"progress"}, "analogy.md": {"reason"}, "documents.md": {"render"}}


def list_code_spans(text):
    """Return the inline code of the Markdown `text`."""
    return re.findall(r"`([^`\n]+)`", re.sub(r"(?ms)^```.*?^```", "", text))


def list_import_paths(text):
    """Return the dotted paths in the imports, the inline code and the tables of modules of `text`."""
    paths = []
    for module, names in re.findall(r"(?m)^from (phrasewright\S*) import (.+)", text):
        paths += [module, *(f"{module}.{name}" for name in names.split(", "))]
    for span in list_code_spans(text):
        if (match := IMPORT_PATH.match(span)) and not span.endswith(".gz"):
            paths.append(f"phrasewright.{match[1]}")
    for package, rows in re.findall(r"under `(phrasewright[\w.]+)` \|.*\n((?:\|.*\n)+)", text):
        for row in rows.splitlines():
            paths += [f"{package}.{span.split('(')[0]}" for span in list_code_spans(row.split("|")[1])]
    return paths


def find_attribute(scopes, dotted_name):
    """Return the object called `dotted_name` in the first of `scopes` that has it, or fail the test."""
    for scope in scopes:
        with suppress(AttributeError):
            for name in dotted_name.split("."):
                scope = getattr(scope, name)
            return scope
    pytest.fail(f"{dotted_name} does not resolve")


def list_table_rows(page_name, header):
    """Return the code spans of each cell of each row of the table that starts with `header`."""
    table = (ROOT / "docs" / page_name).read_text("utf-8").split(f"\n| {header}")[1].split("\n\n")[0]
    return [list(map(list_code_spans, row.split("|")[1:-1])) for row in table.splitlines()[2:]]


@pytest.mark.parametrize("page", USER_PAGES, ids=lambda page: page.name)
def test_import_paths_and_calls_resolve(page, engine):
    text = page.read_text("utf-8")
    scopes = [phrasewright, engine, engine.memory, engine.terms, engine.translate("Open the lid.")]
    scopes += map(resolve_name, list_import_paths(text))
    for match in filter(None, map(CALL.fullmatch, list_code_spans(text))):
        name = re.sub(r"^(phrasewright|engine)\.", "", match[1])
        if name in UNSCOPED_CALLS.get(page.name, ()):
            continue
        signature = inspect.signature(find_attribute(scopes, name), annotation_format=Format.STRING)
        keywords = re.findall(r"\w+", match[2].partition("*,")[2]) + re.findall(r"(\w+)=", match[2])
        signature.bind_partial(**dict.fromkeys(keywords))


def test_the_members_in_the_tables_of_the_python_api_exist(engine):
    translation = engine.translate("Open the lid.")
    for header, scopes in {"Function": [phrasewright], "Member": [engine, phrasewright]}.items():
        for names, _ in list_table_rows("python.md", header):
            for name in names:
                find_attribute(scopes, name.split("(")[0])
    results = {"Translation": translation, "Phrase": translation.phrases[0]}
    for [type_name], fields in list_table_rows("python.md", "Type"):
        assert isinstance(results[type_name], getattr(phrasewright, type_name))
        for field in fields:
            find_attribute([results[type_name]], field.removesuffix("()"))


def test_the_members_of_the_evaluation_modules_exist():
    for module_names, names in list_table_rows("errors.md", "Module, under"):
        scopes = [resolve_name(f"phrasewright.evaluate.{name}") for name in module_names]
        for name in names:
            scopes.append(find_attribute(scopes, name.split("(")[0]))


def test_every_top_level_name_resolves():
    for name in phrasewright.__all__:
        assert getattr(phrasewright, name).__name__ == name


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_between_pages_resolve(page):
    for name, anchor in re.findall(r"\]\(([\w/-]+\.md|(?=#))(?:#([\w-]+))?\)", page.read_text("utf-8")):
        headings = re.findall(r"(?m)^#+ (.*)", (page.parent / (name or page.name)).read_text("utf-8"))
        anchors = [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]
        assert not anchor or anchor in anchors, f"{name} has no heading for #{anchor}"
