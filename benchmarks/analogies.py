"""Unknown words by the protocol of Langlais and Patry (2007); names between scripts; the two solvers."""

import gettext
import time
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from bench import Bench
from corpora import Corpus, read_lines
from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

from phrasewright.align.settings import AlignmentSettings
from phrasewright.align.words import align_words
from phrasewright.analogy.equations import solve
from phrasewright.analogy.guesser import MAX_CANDIDATES, Guesser
from phrasewright.backends.phrase.training.seed_lexicon import extract_seeds, learn_analogies
from phrasewright.corpus.cleaning import find_unusable_pairs
from phrasewright.corpus.sentences import AlignedText
from phrasewright.corpus.tokenised import tokenise_corpus
from phrasewright.corpus.truecase import truecase_corpus
from phrasewright.corpus.vocabulary import FIRST_WORD, Vocabulary
from phrasewright.runtime.workers import Workers
from phrasewright.text.tokens import Tokenizer

SEED_PAIRS = (5_000, 10_000, 50_000, 100_000)
BANDS = (0.0, 0.1, 0.2, 0.35, 0.5, 1.0)  # of the first candidate's probability
WORD_LIST = Path("/usr/share/dict/american-english-large")  # Debian's wamerican-large
CATALOGUES = Path("/usr/share/locale")  # those of Debian's iso-codes
DOMAINS = ("iso_3166-1", "iso_3166-2", "iso_639-3")
DIRECTIONS = (("ru", "en"), ("en", "ru"), ("uk", "en"), ("el", "en"), ("ja", "en"))

Aligned = tuple[AlignedText, Vocabulary, Vocabulary]


def measure(bench: Bench, test_set: str = "newstest2013") -> dict:
    """Return scores on unknown words of `test_set`, compared in lower case, by seed corpus size.

    The word list rows are omitted if it is not installed.
    """
    corpus = Corpus("general", bench.data_directory / "general.fr-en", "fr", "en")
    sources, targets = corpus.read_source_lines("train"), corpus.read_target_lines("train")
    reference = collect_linked_words(
        align_corpus(("fr", "en"), sources, targets, symmetrisation="intersection")
    )
    tokenizer = Tokenizer("fr")
    lines = read_lines(corpus.directory / f"{test_set}.fr")
    words = sorted({token.text.lower() for line in lines for token in tokenizer.tokenize(line)})
    word_lists = {"": []} | ({", word list": read_lines(WORD_LIST)} if WORD_LIST.exists() else {})
    table = {}
    for size in SEED_PAIRS:
        aligned = align_corpus(("fr", "en"), sources[:size], targets[:size])
        known = {word.lower() for word in aligned[1].words}
        unknown = [word for word in words if word.isalpha() and word in reference and word not in known]
        column = table[f"{size:,} pairs"] = {"Unknown words": len(unknown)}
        for label, word_list in word_lists.items():
            guesser = Guesser(learn_analogies(*aligned, word_list=word_list))
            guesser.compile_kernels()
            start = time.process_time()
            guesses = [guesser.guess(word) for word in unknown]
            column[f"Microseconds a word{label}"] = (time.process_time() - start) / len(unknown) * 1e6
            vocabulary = [word.lower() for word in aligned[2].words[FIRST_WORD:] + word_list]
            answers = {
                f"Analogy{label}": [
                    [candidate.text.lower() for candidate in candidates] for candidates in guesses
                ],
                f"Nearest target word{label}": list(
                    find_nearest_words(unknown, list(dict.fromkeys(vocabulary)))
                ),
            }
            if not word_list:
                answers["Nearest source word"] = list(translate_nearest_words(unknown, aligned))
            for system, candidates in answers.items():
                column |= compute_scores(system, candidates, [reference[word] for word in unknown])
    return table


def align_corpus(
    languages: tuple[str, str], sources: list[str], targets: list[str], **settings: str
) -> Aligned:
    """Return `sources` and `targets` tokenised, truecased and aligned as in training."""
    tokenised = [
        tokenise_corpus(lines, Tokenizer(code))
        for lines, code in zip((sources, targets), languages, strict=True)
    ]
    source, target = map(truecase_corpus, tokenised, languages, strict=True)
    is_usable = ~np.any(
        list(find_unusable_pairs(source.text.get_lengths(), target.text.get_lengths()).values()), axis=0
    )
    sides = [(side.text.select_sentences(is_usable), side.forms) for side in tokenised]
    links = align_words(*sides, AlignmentSettings(**settings), Workers())
    return (
        AlignedText(source.text.select_sentences(is_usable), target.text.select_sentences(is_usable), links),
        source.vocabulary,
        target.vocabulary,
    )


def collect_linked_words(aligned: Aligned) -> dict[str, set[str]]:
    text, source, target = aligned
    pairs = zip(
        text.source.words[text.links.source].tolist(),
        text.target.words[text.links.target].tolist(),
        strict=True,
    )
    linked = defaultdict(set)
    for left, right in set(pairs):
        linked[source.words[left].lower()].add(target.words[right].lower())
    return linked


def find_nearest_words(words: list[str], choices: list[str]) -> Iterator[list[str]]:
    """Yield the `choices` at minimum edit distance from each of `words`: the paper's first baseline."""
    for start in range(0, len(words), 200):
        for row in process.cdist(
            words[start : start + 200], choices, scorer=Levenshtein.distance, dtype=np.uint8
        ):
            yield [choices[index] for index in np.flatnonzero(row == row.min())[:MAX_CANDIDATES]]


def translate_nearest_words(words: list[str], aligned: Aligned) -> Iterator[list[str]]:
    """Yield the ranked translations of the source words nearest each of `words`: the second baseline."""
    lexicon = defaultdict(Counter)
    for source, target, count in extract_seeds(*aligned):
        if " " not in source + target:
            lexicon[source.lower()][target.lower()] += count
    for neighbours in find_nearest_words(words, list(lexicon)):
        votes = Counter()
        for translations in map(lexicon.get, neighbours):
            votes.update({target: count / translations.total() for target, count in translations.items()})
        yield [target for target, _ in votes.most_common(MAX_CANDIDATES)]


def compute_scores(system: str, answers: list[list[str]], references: list[set[str]]) -> dict[str, float]:
    """Return the scores of `answers`: precision over answered words, and top-1 accuracy over all."""
    answered = [
        (candidates, expected) for candidates, expected in zip(answers, references, strict=True) if candidates
    ]
    hits = sum(not expected.isdisjoint(candidates) for candidates, expected in answered)
    return {
        f"{system}: response rate": 100 * len(answered) / len(answers),
        f"{system}: precision": 100 * hits / max(len(answered), 1),
        f"{system}: first place": 100
        * sum(candidates[0] in expected for candidates, expected in answered)
        / len(answers),
    }


def measure_calibration(bench: Bench, test_set: str = "newstest2013") -> dict:
    """Return accuracy by probability band for the cased unknown words of `test_set`.

    A guess is correct if the sentence's reference contains it.
    """
    corpus, size = Corpus("general", bench.data_directory / "general.fr-en", "fr", "en"), SEED_PAIRS[-1]
    aligned = align_corpus(
        ("fr", "en"), corpus.read_source_lines("train")[:size], corpus.read_target_lines("train")[:size]
    )
    guesser, known = Guesser(learn_analogies(*aligned)), {word.lower() for word in aligned[1].words}
    french, english, bands = Tokenizer("fr"), Tokenizer("en"), defaultdict(list)
    for line, reference in zip(
        *(read_lines(corpus.directory / f"{test_set}.{code}") for code in ("fr", "en")), strict=True
    ):
        reference_words = {token.text.lower() for token in english.tokenize(reference)}
        for index, word in enumerate(token.text for token in french.tokenize(line)):
            if word.isalpha() and word.lower() not in known:
                text, probability = next(iter(guesser.guess(word, index == 0)), (word, 0.0))[:2]
                is_correct = reference_words.issuperset(text.lower().split())
                bands[bisect_left(BANDS, probability)].append(
                    (probability, is_correct, word.lower() in reference_words)
                )
    rows = "Mean probability", "Output is right", "A copy would be right"
    return {
        f"Up to {BANDS[band]}" if band else "Copied": {"Words": len(bands[band])}
        | dict(zip(rows, (100 * np.mean(bands[band], axis=0)).tolist(), strict=True))
        for band in sorted(bands)
    }


def measure_names(_: Bench, directions: tuple = DIRECTIONS, fold: int = 0) -> dict:
    """Return transliteration scores on every tenth name of a country, region or language, held out.

    Only names that are one unknown word are tested.
    """
    table = {}
    for source, target in directions:
        language = target if source == "en" else source
        pairs = [pair if source == "en" else pair[::-1] for pair in load_names(language)]
        training_pairs = [pair for index, pair in enumerate(pairs) if index % 10 != fold]
        if not training_pairs:
            continue
        aligned = align_corpus((source, target), *map(list, zip(*training_pairs, strict=True)))
        guesser, known = Guesser(learn_analogies(*aligned)), {word.lower() for word in aligned[1].words}
        test_pairs = [
            pair for pair in pairs[fold::10] if "".join(pair).isalpha() and pair[0].lower() not in known
        ]
        guesses = [guesser.guess(name, opens_sentence=True) for name, _ in test_pairs]
        answers = [[candidate.text.lower() for candidate in candidates] for candidates in guesses]
        table[f"{source}-{target}"] = {
            "Training names": len(training_pairs),
            "Names asked": len(test_pairs),
            **compute_scores("Transliteration", answers, [{name.lower()} for _, name in test_pairs]),
            "Mean probability of the first": 100
            * sum(candidate[0].probability for candidate in guesses if candidate)
            / len(test_pairs),
        }
    return table


def load_names(language: str) -> list[tuple[str, str]]:
    """Return English names and their translations into `language`."""
    names = {}
    for domain in DOMAINS:
        names |= getattr(gettext.translation(domain, CATALOGUES, [language], fallback=True), "_catalog", {})
    return sorted((name, translation) for name, translation in names.items() if name and name != translation)


def measure_solvers(bench: Bench) -> dict:
    """Return solver accuracy on the SIGMORPHON 2017 inflections that are formal analogies with A ≠ B."""
    table = {}
    for path in sorted((bench.data_directory / "analogies/equations").glob("*.tsv")):
        rows = [line.split("\t") for line in read_lines(path)]
        rows = [row[:4] for row in rows if row[-1] == "1" and row[0] != row[1]]
        column = table[path.stem.title()] = {"Equations": len(rows)}
        for solver in ("shuffle", "lepage"):
            first = [
                [candidate.text for candidate in solve(a, b, c, solver=solver, limit=1)] == [d]
                for a, b, c, d in rows
            ]
            column[f"{solver}: first place"] = 100 * sum(first) / len(rows)
    return table
