"""Replay a test set as a post-editor would, and measure what each correction does to later drafts."""

from collections import Counter
from collections.abc import Iterator, Sequence

from bench import REPEATS, Bench
from corpora import get_corpora, write_lines
from rapidfuzz.distance import Levenshtein

import phrasewright
from phrasewright.checks.translation import check_translation
from phrasewright.text.stems import get_prefix_stem

WINDOW = 20  # later segments that are drafted again after each correction
REPLAYS = ("general", "software"), ("general", "bible"), ("software", "software")  # (trained on, replayed)
CORRECTION_COUNT, PARAGRAPH_COUNT, SENTENCES_PER_PARAGRAPH = 5000, 500, 2


def iterate_changes(
    engine: phrasewright.Engine, sources: Sequence[str], references: Sequence[str]
) -> Iterator[tuple[int, phrasewright.Translation, phrasewright.Translation]]:
    """Learn each reference in turn, and yield the index, old draft and new draft of each later change."""
    drafts: dict[int, phrasewright.Translation] = {}
    for index, pair in enumerate(zip(sources, references, strict=True)):
        window = range(index + 1, min(index + 1 + WINDOW, len(sources)))
        drafts = {
            later_index: drafts.get(later_index) or engine.translate(sources[later_index])
            for later_index in window
        }
        engine.learn(*pair)
        redrafted = engine.translate_all(sources[window.start : window.stop], threads=1, processes=False)
        for later_index, draft in zip(window, redrafted, strict=True):
            if draft.text != drafts[later_index].text:
                yield later_index, drafts[later_index], draft
            drafts[later_index] = draft


def find_losses(
    engine: phrasewright.Engine, old: phrasewright.Translation, new: phrasewright.Translation, reference: str
) -> set[str]:
    """Return what the `new` draft has lost: "number", "negation" or "content word"."""
    languages = engine.source, engine.target
    old_kinds, new_kinds = (
        {finding.kind for finding in check_translation(draft.source, draft.text, languages)}
        for draft in (old, new)
    )
    losses = (new_kinds - old_kinds) & {"number", "negation"}
    old_stems, new_stems, expected = (count_stems(engine, text) for text in (old.text, new.text, reference))
    # A word that the reference has was removed, and no other content word was added.
    is_deleted = (old_stems.keys() & expected.keys()) - new_stems.keys() and not new_stems - old_stems
    if is_deleted and find_untranslated(engine, new) - find_untranslated(engine, old):
        losses.add("content word")
    return losses


def count_stems(engine: phrasewright.Engine, text: str) -> Counter[str]:
    """Return the first four letters of each content word of a translation."""
    target = engine._model.target
    return Counter(
        get_prefix_stem(token.text).lower()
        for token in target.tokenize_words(text)
        if target.is_content_word(token.text)
    )


def find_untranslated(engine: phrasewright.Engine, draft: phrasewright.Translation) -> set[int]:
    """Return the indices of the source's content words that are linked to no word of the draft."""
    return {
        phrase.first_token + index
        for phrase in draft.phrases
        for index, word in enumerate(phrase.source_tokens)
        if engine._model.source.is_content_word(word) and all(index != linked for linked, _ in phrase.links)
    }


def measure_replay(bench: Bench) -> dict:
    """Return the counts of later drafts that improve, worsen or lose content, for each of REPLAYS."""
    table, corpora = {}, get_corpora(bench.data_directory)
    for trained, replayed in REPLAYS:
        engine = bench.copy_engine(corpora[trained])
        sources, references = (
            corpora[replayed].read_source_lines("test"),
            corpora[replayed].read_target_lines("test"),
        )
        counts = Counter(dict.fromkeys(("better", "worse", "equal", "content word", "number", "negation"), 0))
        for index, old, new in iterate_changes(engine, sources, references):
            before, after = (
                Levenshtein.distance(draft.text.split(), references[index].split()) for draft in (old, new)
            )
            counts["better" if after < before else "worse" if after > before else "equal"] += 1
            counts.update(find_losses(engine, old, new, references[index]))
        table[f"{trained} on {replayed}"] = {f"Later drafts: {name}": count for name, count in counts.items()}
    return table


def measure_many_corrections(bench: Bench) -> dict:
    """Time the command line on a document, before and after learning a file of corrections."""
    table, corpora = {}, get_corpora(bench.data_directory)
    for trained, corrected in (("software", "software"), ("software", "general"), ("general", "software")):
        engine_directory, corpus = bench.copy_engine(corpora[trained]).directory, corpora[corrected]
        lines, document = corpus.read_source_lines("test"), bench.work_directory / "document.txt"
        size = SENTENCES_PER_PARAGRAPH
        write_lines(
            document, [" ".join(lines[size * i : size * (i + 1)]) + "\n" for i in range(PARAGRAPH_COUNT)]
        )
        for language, side in (
            (corpus.source, corpus.read_source_lines),
            (corpus.target, corpus.read_target_lines),
        ):
            train = side("train")
            write_lines(
                bench.work_directory / f"edits.{language}",
                train[:: len(train) // CORRECTION_COUNT][:CORRECTION_COUNT],
            )
        before = min(
            bench.run_command("translate", engine_directory, document).cpu_seconds for _ in range(REPEATS)
        )
        learning = bench.run_command("learn", engine_directory, bench.work_directory / "edits").cpu_seconds
        after = min(
            bench.run_command("translate", engine_directory, document).cpu_seconds for _ in range(REPEATS)
        )
        table[f"{trained} engine, {corrected} text"] = {
            "CPU seconds without corrections": before,
            "With them": after,
            "Ratio": after / before,
            "Learning them": learning,
        }
    return table
