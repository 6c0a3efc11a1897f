"""Find the target language's determiners, such as `el` and `la`, which show the class of a noun."""

from typing import NamedTuple

from phrasewright.adaptation.agreement.alternations import MAX_FUNCTION_WORD_ID, Alternations
from phrasewright.adaptation.agreement.bigrams import Bigrams
from phrasewright.adaptation.lexicon import Lexicon

_MAX_OVERLAP = 0.2
_MIN_RELATIVE_WEIGHT = 0.15
_MIN_NOMINAL_SHARE = 0.35
_RARE_WORD_DIVISOR = 5  # of the vocabulary size
_MAX_SUCCESSOR_RATIO = 25
_MAX_SEED_SHARE = 0.007


class _Pair(NamedTuple):
    words: tuple[int, int]
    weight: float
    relative_weight: float  # to the first word's likeliest substitute


def find_determiners(lexicon: Lexicon, alternations: Alternations, bigrams: Bigrams) -> list[int]:
    """Return the function words that translate the same source as another but precede other nouns.

    The strongest such pair is the seed, and its successors are taken for nominals. A determiner precedes
    nominals or their longer forms. Unlike a preposition or an adjective, it does not adjoin the seed.
    """
    pairs = [
        _Pair((old[0], new[-1]), weight, weight / max(substitutes.values()))
        for old, substitutes in alternations.function_words.items()
        for new, weight in substitutes.items()
        if len(old) == 1 and bigrams.measure_overlap(old[0], new[-1]) <= _MAX_OVERLAP
    ]
    if not pairs:
        return []
    spellings = lexicon.target.vocabulary.words
    max_id = max(len(spellings) // _RARE_WORD_DIVISOR, MAX_FUNCTION_WORD_ID)
    successors = {
        word: [spellings[other] for other in bigrams.get_successors(word).tolist() if other < max_id]
        for word in {word for pair in pairs for word in pair.words}
    }
    seeds = max(pairs, key=lambda pair: pair.weight * min(len(successors[word]) for word in pair.words)).words
    # A seed may also end a clause, as the German verb particle `ein` does.
    nominals = {text for word in seeds for text in successors[word] if text[0].isalpha()}
    capitalises_nouns = lexicon.target.capitalises_nouns
    seed_shares = bigrams.measure_predecessor_share(seeds)

    def is_determiner(word: int) -> bool:
        texts = successors[word]
        # In a small corpus the seeds precede few of the nouns, but a capital shows the others.
        nominal_count = sum(
            (capitalises_nouns and text[0].isupper()) or not nominals.isdisjoint((text, text[:-1], text[:-2]))
            for text in texts
        )
        return (
            len(texts) * _MAX_SUCCESSOR_RATIO >= len(nominals)
            and nominal_count > _MIN_NOMINAL_SHARE * len(texts)
            and all(bigrams.score_association([word], seed) < 0 for seed in seeds)
            and seed_shares[word] < _MAX_SEED_SHARE
        )

    candidates = set(filter(is_determiner, successors))
    return sorted(
        {
            pair.words[0]
            for pair in pairs
            if pair.relative_weight >= _MIN_RELATIVE_WEIGHT and candidates.issuperset(pair.words)
        }
    )
