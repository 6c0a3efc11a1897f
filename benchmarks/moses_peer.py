"""Train, run and time Moses (Koehn et al., 2007) and Moses2 (Hoang et al., 2016) as a peer.

This drives an already built mosesdecoder (with cmph) and fast_align (Dyer et al., 2013). The pipeline is
Moses's fastest usual set-up: fast_align in place of GIZA++, and tuning through Moses2. Moses's scripts
paste paths into shell commands, so no directory may have a space in its name.

A corpus's work directory holds:

    result.json              the cost of each finished stage, the model's size, and dev and test scores
    text/moses.ini           the tuned model over unfiltered text tables, with paths relative to itself
    dev.input, test.input    tokenised, truecased source text
    dev.output, test.output  detruecased, detokenised translations
    log                      the messages of every command
"""

import json
import shutil
import statistics
import tempfile
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Literal

import sacrebleu
import timing
from corpora import Corpus, Split, read_lines, write_lines
from timing import Usage

from phrasewright.formats.pharaoh import parse_links

Decoder = Literal["moses2", "moses-cube", "moses-stack"]
Links = list[tuple[int, int]]

TUNING_POP_LIMIT = 400
TRANSLATION_POP_LIMIT = 1000
DEFAULT_TUNING_ROUNDS = 25
# Limiting MERT's rounds saves time, and can only lower Moses's measured training time.
TUNING_ROUNDS = {"bible": 4, "general": 4, "software": 4}
# A run this long averages out its own noise, so it is not repeated.
LONG_RUN_SECONDS = 20
ONE_WORD = "a"  # the input of the run whose time is subtracted as loading, for every decoder
ONE_THREAD = {"OMP_NUM_THREADS": "1"}

CONFIGURATION = """\
[input-factors]
0

[mapping]
0 T 0

[distortion-limit]
6

[feature]
UnknownWordPenalty
WordPenalty
PhrasePenalty
{table} name=TranslationModel0 num-features=4 path={phrases} table-limit=20 input-factor=0 output-factor=0
LexicalReordering name=LexicalReordering0 num-features=6 type=wbe-msd-bidirectional-fe-allff \
input-factor=0 output-factor=0 {reordering}
Distortion
KENLM name=LM0 factor=0 path={lm} order=5

[weight]
{weights}
"""
# Paths are relative to the directory of the configuration.
TEXT_TABLES = {
    "table": "PhraseDictionaryMemory",
    "phrases": "phrase-table.gz",
    "reordering": "path=reordering-table.gz",
    "lm": "lm.arpa",
}
# What train-model.perl starts from.
INITIAL_WEIGHTS = """\
UnknownWordPenalty0= 1
WordPenalty0= -1
PhrasePenalty0= 0.2
TranslationModel0= 0.2 0.2 0.2 0.2
LexicalReordering0= 0.3 0.3 0.3 0.3 0.3 0.3
Distortion0= 0.3
LM0= 0.5"""


@dataclass(frozen=True)
class SearchResult:
    """A decoder's speed without loading, and its mean model score (with -100 per unknown word)."""

    tokens_per_second: float
    mean_score: float


@dataclass(frozen=True)
class Alignment:
    """The (source position, target position) links of each sentence pair, counted from 0."""

    links: list[Links]
    cpu_seconds: float


class Moses:
    """A built Moses, and a work directory that keeps one trained system per corpus.

    `fast_align_directory` contains the programs `fast_align` and `atools`, directly or in `build/`.
    """

    def __init__(self, moses_directory: Path, fast_align_directory: Path, work_directory: Path) -> None:
        self.moses_directory = Path(moses_directory).resolve()
        self.fast_align_directory = Path(fast_align_directory).resolve()
        if (self.fast_align_directory / "build").is_dir():
            self.fast_align_directory /= "build"
        self.work_directory = Path(work_directory).resolve()

    def train(self, corpus: Corpus) -> dict[str, Any]:
        """Run the stages that have not finished yet and return the contents of `result.json`."""
        pipeline = self._create_pipeline(corpus)
        pipeline.train()
        return pipeline.read_result()

    def count_test_tokens(self, corpus: Corpus) -> int:
        """Return the number of Moses tokens in the test source of `corpus`."""
        self.train(corpus)
        return sum(len(line.split()) for line in read_lines(self.work_directory / corpus.name / "test.input"))

    def time_search(
        self, corpus: Corpus, decoder: Decoder, search_limit: int, split: Split = "test", repeats: int = 3
    ) -> SearchResult:
        """Return the speed and mean score of `decoder` on one thread.

        `search_limit` is its pop limit, or its stack size for "moses-stack".
        """
        pipeline = self._create_pipeline(corpus)
        pipeline.train()
        return pipeline.time_search(decoder, search_limit, split, repeats)

    def align(self, source_lines: list[str], target_lines: list[str]) -> Alignment:
        """Return the links of tokenised lines by fast_align and grow-diag-final-and, on one thread."""
        self.work_directory.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=self.work_directory) as name:
            directory = Path(name)
            usage = timing.sum_usages(
                run_fast_align(self.fast_align_directory, directory, source_lines, target_lines)
            )
            lines = read_lines(directory / "aligned.grow-diag-final-and")
        return Alignment([parse_links(line) for line in lines], usage.cpu_seconds)

    def _create_pipeline(self, corpus: Corpus) -> TrainingPipeline:
        return TrainingPipeline(
            corpus, self.work_directory / corpus.name, self.moses_directory, self.fast_align_directory
        )


@dataclass(frozen=True)
class TrainingPipeline:
    """The pipeline for one corpus. Each stage yields the usage of the commands that count as training."""

    corpus: Corpus
    directory: Path
    moses_directory: Path
    fast_align_directory: Path

    def train(self) -> None:
        """Run the unfinished stages, and record their usage and the scores in `result.json`."""
        for name in ("text", "binary"):
            (self.directory / name).mkdir(parents=True, exist_ok=True)
        stages: dict[str, Callable[[], Iterator[Usage]]] = {
            "prepare": self.prepare_corpus,
            "align": self.align,
            "phrases": self.extract_phrases,
            "lm": self.estimate_lm,
            "binarise": self.binarise_tables,
            "tune": self.tune_weights,
        }
        for name, stage in stages.items():
            finished = self.read_result().get("stages", {})
            if name not in finished:
                self.update_result(stages=finished | {name: asdict(timing.sum_usages(stage()))})
        if "test" not in self.read_result():
            self.write_summary()

    def prepare_corpus(self) -> Iterator[Usage]:
        """Tokenise, truecase and clean the training and dev sets."""
        source, target = self.corpus.source, self.corpus.target
        for language in (source, target):
            yield self.tokenize_split("train", language)
            training_script = self.get_script("recaser/train-truecaser.perl")
            yield self.run_command(
                [training_script, "--model", f"truecaser.{language}", "--corpus", f"train.tok.{language}"]
            )
            yield self.truecase_split("train", language, f"train.true.{language}")
        clean = self.get_script("training/clean-corpus-n.perl")
        yield self.run_command([clean, "train.true", source, target, "train.clean", 1, 80])
        for language, name in ((source, "dev.input"), (target, "dev.reference")):
            yield self.tokenize_split("dev", language)
            yield self.truecase_split("dev", language, name)

    def tokenize_split(self, split: Split, language: str) -> Usage:
        """Tokenise the `language` side of `split`, and return the usage."""
        raw = f"{split}.raw.{language}"
        write_lines(self.directory / raw, read_lines(self.corpus.get_path(split, language)))
        command = [self.get_script("tokenizer/tokenizer.perl"), "-q", "-l", language]
        return self.run_command(command, raw, f"{split}.tok.{language}")

    def truecase_split(self, split: Split, language: str, output: str) -> Usage:
        """Truecase the `language` side of `split` into the file `output`, and return the usage."""
        command = [self.get_script("recaser/truecase.perl"), "--model", f"truecaser.{language}"]
        return self.run_command(command, f"{split}.tok.{language}", output)

    def align(self) -> Iterator[Usage]:
        """Align the words of the cleaned training set."""
        source_lines = read_lines(self.directory / f"train.clean.{self.corpus.source}")
        target_lines = read_lines(self.directory / f"train.clean.{self.corpus.target}")
        return run_fast_align(self.fast_align_directory, self.directory, source_lines, target_lines)

    def extract_phrases(self) -> Iterator[Usage]:
        """Build the phrase and reordering tables as text."""
        # train-model.perl would treat the files of an interrupted run as complete.
        model = self.create_empty_directory("model")
        options = {
            "--first-step": 4,
            "--last-step": 7,
            "--corpus": "train.clean",
            "--f": self.corpus.source,
            "--e": self.corpus.target,
            "--alignment-file": "aligned",
            "--alignment": "grow-diag-final-and",
            "--max-phrase-length": 7,
            "--reordering": "msd-bidirectional-fe",
            "--model-dir": model,
            "--cores": 1,
            "--sort-parallel": 1,
        }
        yield self.run_command([self.get_script("training/train-model.perl"), *flatten_options(options)])
        (model / "phrase-table.gz").replace(self.directory / "text/phrase-table.gz")
        reordering = model / "reordering-table.wbe-msd-bidirectional-fe.gz"
        reordering.replace(self.directory / "text/reordering-table.gz")
        shutil.rmtree(model)

    def estimate_lm(self) -> Iterator[Usage]:
        """Estimate and binarise the 5-gram language model."""
        command = [self.get_program("lmplz"), "-o", 5, "-S", "1G", "-T", ".", "--discount_fallback"]
        yield self.run_command(command, f"train.true.{self.corpus.target}", "text/lm.arpa")
        yield self.run_command([self.get_program("build_binary"), "probing", "text/lm.arpa", "binary/lm"])

    def binarise_tables(self) -> Iterator[Usage]:
        """Run the steps of binarize4moses2.perl, without pruning or compressing temporary files."""
        compact = {"-in": "text/reordering-table.gz", "-out": "binary/reordering", "-T": ".", "-threads": 1}
        yield self.run_command([self.get_program("processLexicalTableMin"), *flatten_options(compact)])
        join = [self.get_program("addLexROtoPT"), "text/phrase-table.gz", "binary/reordering.minlexr"]
        yield self.run_command(join, stdout="joined-table")
        probing = {
            "--input-pt": "joined-table",
            "--output-dir": self.create_empty_directory("binary/probing"),
            "--num-scores": 4,
            "--num-lex-scores": 6,
        }
        yield self.run_command([self.get_program("CreateProbingPT"), "--log-prob", *flatten_options(probing)])
        (self.directory / "joined-table").unlink()

    def tune_weights(self) -> Iterator[Usage]:
        """Run MERT through Moses2."""
        self.write_configuration("binary/untuned.ini", self.get_moses2_tables(), INITIAL_WEIGHTS)
        inputs = ["dev.input", "dev.reference", self.get_program("moses2"), "binary/untuned.ini"]
        options = {
            "--working-dir": self.create_empty_directory("mert"),
            "--mertdir": self.moses_directory / "bin",
            "--decoder-flags": " ".join(build_search_flags("moses2", TUNING_POP_LIMIT)),
            "--maximum-iterations": TUNING_ROUNDS.get(self.corpus.name, DEFAULT_TUNING_ROUNDS),
            "--nbest": 100,
            "--random-restarts": 20,
        }
        switches = ["--no-filter-phrase-table", "--predictable-seeds"]
        yield self.run_command(
            [self.get_script("training/mert-moses.pl"), *inputs, *flatten_options(options), *switches]
        )

    def write_summary(self) -> None:
        """Write `text/moses.ini`, and record the total usage, the model size and the scores."""
        self.write_configuration("text/moses.ini", TEXT_TABLES, self.read_tuned_weights())
        self.tokenize_split("test", self.corpus.source)
        self.truecase_split("test", self.corpus.source, "test.input")
        training = timing.sum_usages(Usage(**stage) for stage in self.read_result()["stages"].values())
        model_files = [self.directory / "binary/lm", *(self.directory / "binary/probing").iterdir()]
        self.update_result(
            training=asdict(training),
            tuning_rounds=len(list(self.directory.glob("mert/run*.best100.out.gz"))),
            model_mb=sum(path.stat().st_size for path in model_files) / 1e6,
            dev=self.evaluate_split("dev"),
            test=self.evaluate_split("test"),
        )

    def evaluate_split(self, split: Split) -> dict[str, float]:
        """Translate `split`, and return its BLEU and chrF."""
        self.run_command(
            self.build_decoder_command("moses2", TRANSLATION_POP_LIMIT), f"{split}.input", f"{split}.decoded"
        )
        self.run_command([self.get_script("recaser/detruecase.perl")], f"{split}.decoded", f"{split}.cased")
        detokenise = [self.get_script("tokenizer/detokenizer.perl"), "-q", "-l", self.corpus.target]
        self.run_command(detokenise, f"{split}.cased", f"{split}.output")
        output, references = (
            read_lines(self.directory / f"{split}.output"),
            [self.corpus.read_target_lines(split)],
        )
        return {
            "bleu": sacrebleu.corpus_bleu(output, references).score,
            "chrf": sacrebleu.corpus_chrf(output, references).score,
        }

    def time_search(self, decoder: Decoder, search_limit: int, split: Split, repeats: int) -> SearchResult:
        """Return the speed and mean score of `decoder` on `split`, from the fastest of `repeats` runs."""
        # Unlike an n-best list, this option prints one number that the search already has.
        command = [*self.build_decoder_command(decoder, search_limit), "-output-hypo-score"]
        write_lines(self.directory / "one.input", [ONE_WORD])
        loading_usage = measure_fastest_run(lambda: self.run_command(command, "one.input"), repeats)
        decoding_usage = measure_fastest_run(
            lambda: self.run_command(command, f"{split}.input", "search.output"), repeats
        )
        tokens = sum(len(line.split()) for line in read_lines(self.directory / f"{split}.input"))
        scores = [float(line.split()[0]) for line in read_lines(self.directory / "search.output")]
        speed = tokens / (decoding_usage.cpu_seconds - loading_usage.cpu_seconds)
        return SearchResult(speed, statistics.fmean(scores))

    def build_decoder_command(self, decoder: Decoder, search_limit: int) -> list[object]:
        """Write the configuration for `decoder`, and return the command that runs it."""
        flags = build_search_flags(decoder, search_limit)
        name, tables = (
            ("moses2", self.get_moses2_tables())
            if decoder == "moses2"
            else ("moses", self.get_moses_tables())
        )
        self.write_configuration(f"binary/{name}.ini", tables, self.read_tuned_weights())
        return [self.get_program(name), "-f", f"binary/{name}.ini", *flags]

    def get_moses2_tables(self) -> dict[str, str]:
        """Return the table fields of CONFIGURATION for Moses2."""
        binary = self.directory / "binary"
        return {
            "table": "ProbingPT",
            "phrases": f"{binary}/probing",
            "reordering": "property-index=0",
            "lm": f"{binary}/lm",
        }

    def get_moses_tables(self) -> dict[str, str]:
        """Return the table fields of CONFIGURATION for Moses, which is fastest with a compact table."""
        binary = self.directory / "binary"
        return {
            "table": "PhraseDictionaryCompact",
            "phrases": str(self.build_compact_phrase_table()),
            "reordering": f"path={binary}/reordering",
            "lm": f"{binary}/lm",
        }

    def build_compact_phrase_table(self) -> Path:
        """Return the path of the compact phrase table, building it on first use.

        This does not count as training, because Moses2 does not need the table.
        """
        table = self.directory / "binary/phrases.minphr"
        if not table.exists():
            options = {
                "-in": "text/phrase-table.gz",
                "-out": "draft",
                "-nscores": 4,
                "-T": ".",
                "-threads": 1,
            }
            self.run_command([self.get_program("processPhraseTableMin"), *flatten_options(options)])
            (self.directory / "draft.minphr").replace(table)
        return table

    def read_tuned_weights(self) -> str:
        """Return the `[weight]` section that MERT wrote."""
        return (self.directory / "mert/moses.ini").read_text().partition("[weight]")[2].strip()

    def write_configuration(self, name: str, tables: dict[str, str], weights: str) -> None:
        """Write the configuration file `name` with `tables` and `weights`."""
        (self.directory / name).write_text(CONFIGURATION.format(**tables, weights=weights))

    def read_result(self) -> dict[str, Any]:
        """Return the contents of `result.json`, or an empty dict if there is none."""
        path = self.directory / "result.json"
        return json.loads(path.read_text()) if path.exists() else {}

    def update_result(self, **entries: object) -> None:
        """Add `entries` to `result.json` atomically."""
        temporary_path = self.directory / "result.json.new"
        temporary_path.write_text(json.dumps(self.read_result() | entries, indent=2) + "\n")
        temporary_path.replace(self.directory / "result.json")

    def run_command(
        self, command: Sequence[object], stdin: str | None = None, stdout: str = "last-output"
    ) -> Usage:
        """Run `command` in the pipeline's directory, and return its usage."""
        return run_in_directory(self.directory, command, stdin, stdout)

    def create_empty_directory(self, name: str) -> Path:
        """Replace the subdirectory `name` with an empty one, and return its path."""
        shutil.rmtree(self.directory / name, ignore_errors=True)
        (self.directory / name).mkdir()
        return self.directory / name

    def get_program(self, name: str) -> Path:
        """Return the path of the Moses program `name`."""
        return self.moses_directory / "bin" / name

    def get_script(self, name: str) -> Path:
        """Return the path of the Moses script `name`."""
        return self.moses_directory / "scripts" / name


def run_in_directory(directory: Path, command: Sequence[object], stdin: str | None, stdout: str) -> Usage:
    """Run `command` in `directory` with the files `stdin` and `stdout` there, and return its usage."""
    return timing.measure_command(
        command,
        stdin=directory / stdin if stdin else None,
        stdout=directory / stdout,
        stderr=directory / "log",
        env=ONE_THREAD,
        cwd=directory,
    )


def run_fast_align(
    program_directory: Path, directory: Path, source_lines: list[str], target_lines: list[str]
) -> Iterator[Usage]:
    """Write `aligned.grow-diag-final-and` in `directory`, and yield the usage of each command."""
    pairs = zip(source_lines, target_lines, strict=True)
    write_lines(directory / "pairs", [f"{source} ||| {target}" for source, target in pairs])
    command = [program_directory / "fast_align", "-i", "pairs", "-d", "-o", "-v"]
    yield run_in_directory(directory, command, None, "aligned.forward")
    yield run_in_directory(directory, [*command, "-r"], None, "aligned.reverse")
    options = {"-i": "aligned.forward", "-j": "aligned.reverse", "-c": "grow-diag-final-and"}
    yield run_in_directory(
        directory,
        [program_directory / "atools", *flatten_options(options)],
        None,
        "aligned.grow-diag-final-and",
    )


def build_search_flags(decoder: Decoder, search_limit: int) -> list[str]:
    """Return the options that run `decoder` on one thread with `search_limit`."""
    cube = ["-search-algorithm", "1", "-cube-pruning-pop-limit", str(search_limit)]
    moses = ["-verbose", "0", "-minphr-memory", "-minlexr-memory"]
    flags = {
        "moses2": cube,
        "moses-cube": [*cube, *moses],
        "moses-stack": ["-stack", str(search_limit), *moses],
    }
    if decoder not in flags:
        raise ValueError(f"Unknown decoder {decoder!r}: choose one of {', '.join(flags)}.")
    return ["-threads", "1", *flags[decoder]]


def measure_fastest_run(run: Callable[[], Usage], repeats: int) -> Usage:
    """Call `run` up to `repeats` times, and return the usage with the lowest CPU time."""
    usages = [run()]
    while len(usages) < repeats and usages[0].cpu_seconds < LONG_RUN_SECONDS:
        usages.append(run())
    return min(usages, key=lambda usage: usage.cpu_seconds)


def flatten_options(options: dict[str, Any]) -> list[object]:
    """Return the names and values of `options` as one list of arguments."""
    return [item for option in options.items() for item in option]
