"""The effect of the memory, corrections and terms on quality and speed."""

import re
import time
from statistics import median, quantiles

from bench import Bench, compute_scores, translate_lines
from corpora import get_corpora

import phrasewright
from phrasewright.engine.term_extraction import extract_term_pairs

MIN_MATCH_PERCENT = 70
TERM_COUNT = 200


def time_call(function, *arguments, **options):
    """Call `function`, and return its result and the elapsed milliseconds."""
    start_time = time.perf_counter()
    result = function(*arguments, **options)
    return result, 1000 * (time.perf_counter() - start_time)


def summarise_times(name: str, times: list[float]) -> dict:
    """Return the median and the 99th percentile of `times`, as rows labelled with `name`."""
    return {f"{name}: median ms": median(times), f"{name}: 99th percentile": quantiles(times, n=100)[-1]}


def measure_matches(bench: Bench) -> dict:
    """Return BLEU on the test sentences that have a fuzzy match, and lookup times, by corpus."""
    table = {}
    for corpus in bench.corpora:
        engine = phrasewright.Engine.open(bench.get_engine_directory(corpus))
        pairs = list(zip(corpus.read_source_lines("test"), corpus.read_target_lines("test"), strict=True))
        match_lists, times = zip(*(time_call(engine.matches, source) for source, _ in pairs), strict=True)
        matched_rows = [
            (*pair, matches[0].segment.target)
            for pair, matches in zip(pairs, match_lists, strict=True)
            if matches and matches[0].percent >= MIN_MATCH_PERCENT
        ]
        sources, references, match_targets = map(list, zip(*matched_rows, strict=True))
        outputs = {
            "The bare match": match_targets,
            "The engine without it": translate_lines(engine.with_search(memory=False), sources),
            "The engine with it": translate_lines(engine, sources),
        }
        table[corpus.name] = {
            f"Sentences with a match of {MIN_MATCH_PERCENT}% or more": len(matched_rows),
            **{f"{name}: BLEU": compute_scores(texts, references)["BLEU"] for name, texts in outputs.items()},
            **summarise_times("Five matches from 50%", times),
        }
    return table


def measure_corrections(bench: Bench) -> dict:
    """Return BLEU and times when each test sentence is translated and its reference then learned."""
    table, corpora = {}, get_corpora(bench.data_directory)
    for training_corpus, test_corpus in (
        ("general", "software"),
        ("general", "bible"),
        ("software", "software"),
    ):
        engine = bench.copy_engine(corpora[training_corpus])
        sources, references = (
            corpora[test_corpus].read_source_lines("test"),
            corpora[test_corpus].read_target_lines("test"),
        )
        baseline_texts, adapted_texts, times = translate_lines(engine, sources), [], []
        for source, reference in zip(sources, references, strict=True):
            # A correction is indexed when the next sentence is translated, so both steps are timed.
            translation, translation_ms = time_call(engine.translate, source)
            adapted_texts.append(translation.text)
            times.append(translation_ms + time_call(engine.learn, source, reference)[1])
        table[f"{training_corpus} on {test_corpus}"] = {
            "BLEU without learning": compute_scores(baseline_texts, references)["BLEU"],
            "BLEU with learning": compute_scores(adapted_texts, references)["BLEU"],
            **summarise_times("Translating and learning a segment", times),
        }
    return table


def measure_terms(bench: Bench) -> dict:
    """Return how often the memory's terms are enforced, by corpus.

    Each term gets an invented translation that nothing else can produce.
    """
    table = {}
    for corpus in bench.corpora:
        engine, sources = bench.copy_engine(corpus), corpus.read_source_lines("test")
        baseline_ms = time_call(translate_lines, engine, sources)[1]
        for index, pair in enumerate(extract_term_pairs(engine, limit=TERM_COUNT)):
            engine.terms.add(pair.term, f"zq{index}x")
        texts, terms_ms = time_call(translate_lines, engine, sources)
        table[corpus.name] = {
            "Occurrences": sum(len(engine.terms.find(source)) for source in sources),
            "Enforced": sum(len(re.findall(r"(?i)zq\d+x", text)) for text in texts),
            "Time with terms over time without": terms_ms / baseline_ms,
        }
    return table
