"""Speed against model score, with every decoder on Moses's own model and tokens."""

from statistics import fmean

from bench import Bench
from corpora import Corpus, read_lines, write_lines
from moses_peer import ONE_WORD, measure_fastest_run

import phrasewright

# (pop limit, stack size, beam), fastest first. The two compared with Moses2 were chosen on the dev sets.
SETTINGS = [(30, 15, 1.0), (60, 20, 1.0), (150, 40, 1.2), (400, 100, 1.2), (2200, 200, 1.6)]
AGAINST_MOSES2 = {100: SETTINGS[2], 1000: SETTINGS[4]}
PLOTTED = "software"
OTHER_PEER_RUNS = {"Moses2": ("moses2", [30, 300]), "Moses": ("moses-cube", [30, 100, 300])}


def measure(bench: Bench) -> dict:
    """Return speed and model score results against Moses2 for each corpus of `bench`."""
    table = {}
    for corpus in bench.corpora if bench.moses else ():
        row = table[corpus.name] = {"curves": {"Phrasewright": [], "Moses2": []}}
        for pop_limit, setting in AGAINST_MOSES2.items():
            peer_result, (speed, score) = (
                bench.moses.time_search(corpus, "moses2", pop_limit),
                measure_phrasewright(bench, corpus, setting),
            )
            row |= {
                f"Moses2 at {pop_limit}: tokens per second": peer_result.tokens_per_second,
                f"Against {pop_limit}: our tokens per second": speed,
                f"Against {pop_limit}: ours over Moses2": speed / peer_result.tokens_per_second,
                f"Against {pop_limit}: our mean score less Moses2's": score - peer_result.mean_score,
            }
            row["curves"]["Phrasewright"].append((speed, score))
            row["curves"]["Moses2"].append((peer_result.tokens_per_second, peer_result.mean_score))
        if corpus.name == PLOTTED:
            add_curves(bench, corpus, row["curves"])
    return table


def add_curves(bench: Bench, corpus: Corpus, curves: dict) -> None:
    """Add the (speed, score) points of the remaining settings and peers on `corpus` to `curves`."""
    curves["Phrasewright"] += [
        measure_phrasewright(bench, corpus, setting)
        for setting in SETTINGS
        if setting not in AGAINST_MOSES2.values()
    ]
    for name, (decoder, pop_limits) in OTHER_PEER_RUNS.items():
        runs = [bench.moses.time_search(corpus, decoder, pop_limit, repeats=1) for pop_limit in pop_limits]
        curves.setdefault(name, []).extend((run.tokens_per_second, run.mean_score) for run in runs)


def import_moses_model(bench: Bench, corpus: Corpus):
    """Return the directory of the engine imported from Moses's model of `corpus`, creating it if needed."""
    engine_directory = bench.work_directory / f"{corpus.name}-imported"
    if not engine_directory.exists():
        bench.moses.train(corpus)
        bench.run_command(
            "moses", "import", engine_directory, bench.moses.work_directory / corpus.name / "text/moses.ini"
        )
    return engine_directory


def measure_phrasewright(
    bench: Bench, corpus: Corpus, setting: tuple[int, int, float]
) -> tuple[float, float]:
    """Return the CLI's tokens per CPU second, excluding start-up as for Moses2, and the mean model score."""
    engine_directory, source = (
        import_moses_model(bench, corpus),
        bench.moses.work_directory / corpus.name / "test.input",
    )
    search = dict(zip(("pop_limit", "stack_size", "beam"), setting, strict=True))
    command = [
        "translate",
        engine_directory,
        "--tokenized",
        "--threads",
        1,
        *(f"--{name.replace('_', '-')}={value}" for name, value in search.items()),
    ]
    write_lines(bench.work_directory / "one", [ONE_WORD])
    loading, decoding = (
        measure_fastest_run(lambda path=path: bench.run_command(*command, stdin=path), 3)
        for path in (bench.work_directory / "one", source)
    )
    translations = (
        phrasewright.Engine.open(engine_directory)
        .with_search(**search)
        .translate_all(read_lines(source), tokenized=True)
    )
    return bench.moses.count_test_tokens(corpus) / (decoding.cpu_seconds - loading.cpu_seconds), fmean(
        translation.score for translation in translations
    )
