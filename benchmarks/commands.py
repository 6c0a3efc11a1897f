"""Wall seconds of every command, and of translating in Python and over HTTP, on a small and a large input.

Each scale has a directory with the same file names. The commands run there, in order, once each.
"""

import gzip
import re
import shlex
import shutil
import time
from collections.abc import Callable
from contextlib import ExitStack, chdir
from pathlib import Path
from subprocess import CalledProcessError
from typing import Any

from bench import Bench
from corpora import get_corpora, read_lines, write_lines
from documents import write_documents
from serving import create_post_function, start_server

import phrasewright

SCALES = ("Small, s", "Large, s")
SIZES = {
    "lines": (10, 3000),
    "sentences": (5, 300),
    "words": (8, 150),
    "pairs": (500, 5000),
    "corpus": (500, 100_000),
    "terms": (10, 5000),
    "annotations": (10, 8000),
    "trees": (30, 150),
}
PAIR = "--source en --target es"
SYSTEMS = "a.de b.de c.de"
# The command, and the sizes that it depends on. `engine` has `memory` pairs, and `own` is made of `pairs`.
COMMANDS = [
    ("--help", ""),
    ("demo", ""),
    (f"train own pairs {PAIR}", "pairs"),
    ("translate engine < news.en", "memory lines"),
    ("translate engine --details details < few.en", "memory sentences"),
    ("translate engine --method gloss < news.en", "memory lines"),
    *(
        (f"translate engine document.{suffix} -o out.{suffix}", "memory lines")
        for suffix in ("md", "html", "docx")
    ),
    ("explain engine {sentence}", "memory words"),
    ("lookup engine the", "memory"),
    ("lm engine {translation}", "memory words"),
    ("weights engine", "memory"),
    ("concordance engine the", "memory"),
    ("analogy translate engine < terms.en", "memory terms"),
    ("analogy solve even usual unevenly", ""),
    ("check news.en --engine engine", "memory lines"),
    ("check news.en news.es --engine engine", "memory lines"),
    ("terms extract corpus.en --source en", "corpus"),
    ("terms extract own", "pairs"),
    *(
        (f"corpus {subcommand} corpus.en --language en", "corpus")
        for subcommand in ("words", "ngrams", "collocations", "profile")
    ),
    ("corpus keywords news.en --reference corpus.en --language en", "lines corpus"),
    (f"align words pairs {PAIR}", "pairs"),
    (f"align sentences news.en news.es {PAIR}", "lines"),
    ("moses export own model", "pairs"),
    (f"moses import imported model/moses.ini {PAIR}", "pairs"),
    ("moses tokenize engine < news.en", "memory lines"),
    (f"score {SYSTEMS} --ref ref.de", "outputs"),
    (f"report {SYSTEMS} --ref ref.de -o report.html", "outputs"),
    (f"combine {SYSTEMS} -o combined.de", "outputs"),
    (f"rate make {SYSTEMS} --ref ref.de -o study --test fluency --format tsv --lines {{outputs}}", "outputs"),
    ("rate read study", "outputs"),
    (f"challenge build corpus {PAIR} --word the --variant el --variant la -o set", "corpus"),
    ("challenge score set.es --labels set.labels", "corpus"),
    *(
        (f"mqm {action}", "annotations")
        for action in ("score mqm.tsv", "list mqm.tsv", "convert mqm.tsv -o new.tsv")
    ),
    ("mqm propose a.de --post-edit ref.de", "outputs"),
    ("mqm types", ""),
    ("deep train en en.conllu --parser --parser-epochs 1", "trees"),
    ("deep train es es.conllu --parser --parser-epochs 1", "trees"),
    ("deep derive en test.conllu --to semantic > graphs.conllu", "sentences"),
    ("deep generate en graphs.conllu --from semantic", "sentences"),
    ("deep draw graphs.conllu --sentence 5", "sentences"),
    ("deep parse en few.en", "sentences"),
    ("deep score en test.conllu", "sentences"),
    ("deep transfer own en es --pairs {trees}", "trees"),
    ("translate own --method transfer < few.en", "pairs sentences"),
    ("memory search engine {sentence}", "memory words"),
    ("memory export engine memory.tmx", "memory"),
    ("memory import engine corpus", "memory corpus"),
    ("memory correct engine 1 {translation}", "memory"),
    ("memory delete engine 2", "memory"),
    ("learn engine news", "memory lines"),
    ("terms import engine terms.tsv", "terms"),
    ("terms add engine teapot tetera", "terms"),
    ("terms search engine *pot", "terms"),
    ("terms export engine terms.tbx", "terms"),
    ("terms delete engine teapot", "terms"),
]
UNITS = {
    "memory": "pairs in memory",
    "corpus": "lines of corpus",
    "outputs": "lines",
    "trees": "training trees",
}
INTERFACES = {
    "Python, `Engine.open`": "memory",
    "Python, `translate_all`": "memory lines",
    "`serve`, until it answers": "memory",
    "HTTP, one `POST /translate`": "memory lines",
}


def measure(bench: Bench) -> dict:
    """Return the wall seconds of each interface and command, by scale."""
    seconds, sizes = {}, []
    for scale_index, scale in enumerate(SCALES):
        scale_sizes = {name: size_pair[scale_index] for name, size_pair in SIZES.items()}
        (directory := bench.clear_directory("commands")).mkdir()
        with chdir(directory):
            sizes.append(write_inputs(bench, scale_sizes, is_large=bool(scale_index)))
            seconds[scale] = time_interfaces(bench) + [
                time_command(bench, line, sizes[-1]) for line, _ in COMMANDS
            ]
    rows = [*INTERFACES.items(), *((f"`{re.sub(r'[{}]', '', line)}`", units) for line, units in COMMANDS)]
    labels = [
        "; ".join(
            [
                name,
                *(
                    f"{sizes[0][unit]:,} or {sizes[1][unit]:,} {UNITS.get(unit, unit)}"
                    for unit in units.split()
                ),
            ]
        )
        for name, units in rows
    ]
    return {scale: dict(zip(labels, column, strict=True)) for scale, column in seconds.items()}


def write_inputs(bench: Bench, sizes: dict[str, int], is_large: bool) -> dict:
    """Write the input files for `sizes` to the working directory, and create `engine` there.

    The text is news, and parts of other corpora than the engine's. Return every size and one sentence pair.
    """
    general, values = get_corpora(bench.data_directory)["general"], dict(sizes)
    for side, name in (("en", "sentence"), ("es", "translation")):
        news, training_lines = (
            read_lines(general.directory / f"newstest2013.{side}"),
            read_lines(general.get_path("train", side)),
        )
        values[name] = " ".join(" ".join(news).split()[: sizes["words"]])
        for stem, lines in (("news", news[: sizes["lines"]]), ("few", news[: sizes["sentences"]])):
            write_lines(Path(f"{stem}.{side}"), lines)
        for stem in ("pairs", "corpus"):
            write_lines(
                Path(f"{stem}.{side}"), training_lines[:: len(training_lines) // sizes[stem]][: sizes[stem]]
            )
        trees = gzip.decompress(
            (bench.data_directory / f"treebanks/pud/{side}_pud-ud-test.conllu.gz").read_bytes()
        )
        trees = [tree + b"\n\n" for tree in trees.strip().split(b"\n\n")]
        Path(f"{side}.conllu").write_bytes(b"".join(trees[: sizes["trees"]]))
        if side == "en":
            Path("test.conllu").write_bytes(b"".join(trees[-sizes["sentences"] :]))
            words = list(dict.fromkeys(re.findall(r"\b[a-z]{5,}\b", " ".join(training_lines))))[
                : sizes["terms"]
            ]
            write_lines(Path("terms.en"), words)
            write_lines(Path("terms.tsv"), ["en\tes", *(f"{word}\t{word[::-1]}" for word in words)])
            write_documents(news[: sizes["lines"]], Path())
    for stem, name in (("a", "hyp.Online-A"), ("b", "hyp.Online-B"), ("c", "hyp.PROMT"), ("ref", "ref.A")):
        lines = read_lines(bench.data_directory / f"systems/wmt22-en-de/{name}.de.gz")[: sizes["lines"]]
        write_lines(Path(f"{stem}.de"), lines)
    annotations = read_lines(bench.data_directory / "systems/mqm-ted-en-de/mqm_ted_ende.tsv.gz")
    write_lines(Path("mqm.tsv"), annotations[: 1 + sizes["annotations"]])
    if is_large:
        shutil.copytree(bench.get_engine_directory(get_corpora(bench.data_directory)["software"]), "engine")
    else:
        bench.run_command("train", "engine", "pairs", *PAIR.split())
    return values | {"outputs": len(lines), "memory": len(phrasewright.Engine.open("engine").memory)}


def time_command(bench: Bench, line: str, values: dict) -> float:
    """Run the command `line` with its fields replaced from `values`, and return the wall seconds."""
    (command, _, output), stdin = line.partition(" > "), None
    if " < " in command:
        command, stdin = command.split(" < ")
    if command.startswith("rate read"):
        fill_rating_sheets(Path("study/sheets"))
    arguments = [word.format(**values) for word in shlex.split(command)]
    start_time = time.perf_counter()
    try:
        bench.run_command(*arguments, stdin=stdin and Path(stdin))
    except CalledProcessError:
        if not (
            command.startswith("check") and bench.output_path.stat().st_size
        ):  # `check` exits with 1 on a finding
            raise
    seconds = time.perf_counter() - start_time
    if output:
        shutil.copy(bench.output_path, output)
    return seconds


def fill_rating_sheets(sheet_directory: Path) -> None:
    """Write a constant rating into the last column of each sheet in `sheet_directory`."""
    for sheet in sheet_directory.iterdir():
        text = re.sub(r"(?m)\t(?=\r?$)", "\t3", sheet.read_text("utf-8"))
        sheet.write_text(text, "utf-8")


def time_interfaces(bench: Bench) -> list[float]:
    """Return the wall seconds of each of INTERFACES, in order."""
    seconds, lines = [], read_lines(Path("news.en"))

    def time_step(step: Callable[[], Any]) -> Any:
        start_time, value = time.perf_counter(), step()
        seconds.append(time.perf_counter() - start_time)
        return value

    engine = time_step(lambda: phrasewright.Engine.open("engine"))
    time_step(lambda: list(engine.translate_all(lines)))
    with ExitStack() as stack:
        post = create_post_function(
            time_step(lambda: stack.enter_context(start_server(Path("engine"), Path("home"))))
        )
        time_step(lambda: post("/translate", {"q": lines, "source": "en", "target": "es"}))
    return seconds
