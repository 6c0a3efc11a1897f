"""Translation quality on unknown and ambiguous words."""

from bench import SEEDS, Bench, compute_scores, translate_lines
from corpora import Corpus, get_corpora, read_lines

import phrasewright
from phrasewright.evaluate.challenge import classify, score_cases


def measure_guesses(bench: Bench) -> dict:
    """Return BLEU and chrF with and without guesses, on the sentences that have an unknown word."""
    table, french = {}, Corpus("general fr-en", bench.data_directory / "general.fr-en", "fr", "en")
    for corpus in [*bench.corpora, french]:
        engine = phrasewright.Engine.open(bench.get_engine_directory(corpus))
        copied = engine.with_search(guess=False).translate_all(corpus.read_source_lines("test"))
        rows = [
            (translation.source, translation.text, reference)
            for translation, reference in zip(copied, corpus.read_target_lines("test"), strict=True)
            if translation.unknown_words
        ]
        sources, copies, references = map(list, zip(*rows, strict=True))
        table[corpus.name] = {"Sentences": len(rows)} | {
            f"{metric}, {mode}": value
            for mode, texts in (("copying", copies), ("guessing", translate_lines(engine, sources)))
            for metric, value in compute_scores(texts, references, ("bleu", "chrf")).items()
        }
    return table


def measure_senses(bench: Bench) -> dict:
    """Return the automatic scores on the challenge set for "but" (Popović 2019), by system."""
    directory, general = bench.data_directory / "conjunctions", get_corpora(bench.data_directory)["general"]
    engines = [phrasewright.Engine.open(bench.get_engine_directory(general, seed)) for seed in SEEDS]
    engine_without_senses = engines[0].with_weights(word_sense=0, unlikely_sense=0)
    sources, labels = (
        read_lines(directory / "en.but.test"),
        read_lines(directory / "en.expected-target-but.test"),
    )
    outputs = {
        **{
            f"Seed {seed}": translate_lines(engine, sources)
            for seed, engine in zip(SEEDS, engines, strict=True)
        },
        "Seed 0 without the sense model": translate_lines(engine_without_senses, sources),
        "Moses": read_lines(bench.data_directory / "moses/outputs/en.but.test.moses.es"),
    }
    return {
        name: {
            f"{score.label.split('/')[1]}: {outcome}": getattr(score, outcome)
            for score in score_cases(classify(texts, labels, "es", ("sino", "pero")))
            for outcome in ("correct", "opposite")
        }
        for name, texts in outputs.items()
    }
