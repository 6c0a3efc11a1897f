"""Benchmark of number preservation, number localisation and the false positives of checks."""

import re
import time
from collections.abc import Iterable

from bench import Bench
from corpora import Corpus, read_lines

import phrasewright
from phrasewright.checks.translation import check_translation
from phrasewright.text.numbers import find_numbers, get_tokenizer, numbers_differ
from phrasewright.text.numbers_conventions import align_numbers, learn_conventions
from phrasewright.text.numbers_localiser import Localiser

RESOLUTION = re.compile(r"\d{4} \(\d{4}\)")
# Every fifth block of training pairs is held out, because dev sets have few numbers.
BLOCK_SIZE, HELD_OUT_INTERVAL = 200, 5


def measure(bench: Bench) -> dict:
    """Return a row of measurements for each corpus of `bench`."""
    table = {}
    french = Corpus("general fr-en", bench.data_directory / "general.fr-en", "fr", "en")
    for corpus in [*bench.corpora, french]:
        engine = phrasewright.Engine.open(bench.get_engine_directory(corpus))
        table[corpus.name] = (
            measure_preservation(engine, corpus.read_source_lines("test"))
            | measure_forms(corpus)
            | measure_false_positives(corpus)
        )
        if corpus.name == "general":
            table["un-resolutions"] = measure_resolutions(engine, bench)
    return table


def measure_preservation(engine: phrasewright.Engine, lines: list[str]) -> dict:
    """Return how many numbers of `lines` `engine` loses or adds in translation."""
    languages = engine.source, engine.target
    differences = [
        numbers_differ(translation.source, translation.text, languages)
        for translation in engine.translate_all(lines)
    ]
    return {
        "Numbers in the source": sum(len(find_numbers(line, engine.source)) for line in lines),
        "Lost or changed": sum(len(difference.missing) for difference in differences),
        "Invented": sum(len(difference.added) for difference in differences),
    }


def measure_resolutions(engine: phrasewright.Engine, bench: Bench) -> dict:
    """Return `measure_preservation` for the UN resolutions, and how many citations `engine` keeps intact."""
    files = sorted((bench.data_directory / "un-resolutions").glob("*.en.txt"))
    lines = [line for file in files for line in read_lines(file) if line]
    cited = [
        (RESOLUTION.findall(translation.source), RESOLUTION.findall(translation.text))
        for translation in engine.translate_all(lines)
    ]
    return measure_preservation(engine, lines) | {
        "Resolutions cited": sum(len(source_citations) for source_citations, _ in cited),
        "Whole and in order": sum(
            len(source_citations)
            for source_citations, target_citations in cited
            if source_citations == target_citations
        ),
    }


def read_pairs(corpus: Corpus, split: str) -> list[tuple[str, str]]:
    """Return the source and target lines of `split` of `corpus`."""
    return list(zip(corpus.read_source_lines(split), corpus.read_target_lines(split), strict=True))


def measure_forms(corpus: Corpus) -> dict:
    """Return the time to learn the conventions of `corpus`, and their accuracy on dev and held-out pairs."""
    languages, pairs = (corpus.source, corpus.target), read_pairs(corpus, "train")
    held_out_pairs, training_pairs = (
        [
            pair
            for index, pair in enumerate(pairs)
            if (index // BLOCK_SIZE % HELD_OUT_INTERVAL == 0) == is_held_out
        ]
        for is_held_out in (True, False)
    )
    start_time = time.process_time()
    conventions = learn_conventions(pairs, languages)
    row = {"CPU seconds to learn": time.process_time() - start_time}
    trials = {
        "Dev": (conventions, read_pairs(corpus, "dev")),
        "Held out": (learn_conventions(training_pairs, languages), held_out_pairs),
    }
    for name, (trial_conventions, references) in trials.items():
        counts = count_matching_forms(Localiser(trial_conventions), references, corpus.source)
        row |= {f"{name}: {label}": count for label, count in counts.items()}
    return row


def count_matching_forms(localiser: Localiser, pairs: Iterable[tuple[str, str]], language: str) -> dict:
    """Return how many numbers of `pairs` match the reference when copied and when localised.

    Only numbers that have several possible forms, and whose digits are in the reference, are counted.
    """
    counts = {"numbers with a form": 0, "as the reference, copied": 0, "as the reference, localised": 0}
    for source, target in pairs:
        for number in (
            align_numbers(source, target, get_tokenizer(language)) if re.search(r"\d", source) else ()
        ):
            copied, localised = (
                number.text,
                localiser.localise(number.tokens, number.token_index, number.target_context).text,
            )
            if number.next_text == "%":
                gap = source[
                    number.tokens[number.token_index].end : number.tokens[number.token_index + 1].start
                ]
                learned_gap = localiser.get_percent_gap(number.tokens, number.token_index)
                copied, localised = (
                    f"{copied}{gap}%",
                    f"{localised}{gap if learned_gap is None else learned_gap}%",
                )
            if not copied.isdecimal():
                # The target match has no sign, and its final period may end the sentence.
                matches = [
                    form.lstrip("-−+").rstrip(".") == number.target_match[0].rstrip(".")
                    for form in (copied, localised)
                ]
                for label, is_true in zip(counts, (True, *matches), strict=True):
                    counts[label] += is_true
    return counts


def measure_false_positives(corpus: Corpus) -> dict:
    """Return how many dev references of `corpus` have a finding, and the CPU time for each pair."""
    pairs = read_pairs(corpus, "dev")
    start_time = time.process_time()
    flagged_count = sum(bool(check_translation(*pair, (corpus.source, corpus.target))) for pair in pairs)
    return {
        "Check: dev references with a finding": flagged_count,
        "Check: CPU ms a pair": 1000 * (time.process_time() - start_time) / len(pairs),
    }
