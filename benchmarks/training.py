"""The quality and training cost of the default engine, compared with Moses."""

from statistics import fmean

from bench import SEEDS, Bench, score_test_set

import phrasewright


def measure(bench: Bench) -> dict:
    """Return the scores, times, peak memory and model size, by corpus."""
    bench.run_command("demo")  # fills the kernel cache, so that no timing includes compilation
    table = {}
    for corpus in bench.corpora:
        # The seed does not change the amount of work, so the first run is also the one-thread timing.
        runs = [
            bench.train_engine(corpus, f"seed{seed}", "--seed", seed, "--threads", 2 if seed else 1)
            for seed in SEEDS
        ]
        scores = [
            score_test_set(phrasewright.Engine.open(directory), corpus, ("bleu", "chrf"))
            for directory, _, _ in runs
        ]
        single_thread_usage, *two_thread_usages = (usage for _, usage, _ in runs)
        bleu, wall_seconds = (
            [score["BLEU"] for score in scores],
            fmean(usage.wall_seconds for usage in two_thread_usages),
        )
        row = table[corpus.name] = {
            "BLEU": fmean(bleu),
            "BLEU, highest less lowest seed": max(bleu) - min(bleu),
            "chrF": fmean(score["chrF"] for score in scores),
            "Seconds, one thread": single_thread_usage.wall_seconds,
            "Seconds, two threads": wall_seconds,
            "Speed-up": single_thread_usage.wall_seconds / wall_seconds,
            "CPU seconds, two threads": fmean(usage.cpu_seconds for usage in two_thread_usages),
            "Peak memory, MB": max(usage.peak_mb for usage in (single_thread_usage, *two_thread_usages)),
            "Model, MB": sum(path.stat().st_size for path in runs[0][0].glob("model-*/*")) / 1e6,
        }
        if bench.moses:
            moses = bench.moses.train(corpus)
            row |= {
                "Moses: BLEU": moses["test"]["bleu"],
                "Moses: chrF": moses["test"]["chrf"],
                "Moses: CPU seconds": moses["training"]["cpu_seconds"],
                "Moses: rounds of MERT": moses["tuning_rounds"],
                "Moses: model for Moses2, MB": moses["model_mb"],
                "Moses's CPU time over ours": moses["training"]["cpu_seconds"]
                / row["CPU seconds, two threads"],
            }
    return table
