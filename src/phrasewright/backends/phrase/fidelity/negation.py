"""The constraint that a draft has exactly the negations of its source."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import compress, takewhile
from operator import itemgetter

from phrasewright.adaptation.polarity import PolarityModel
from phrasewright.backends.phrase.fidelity.constraint import PhrasePair, iter_links
from phrasewright.backends.phrase.model import Model
from phrasewright.backends.phrase.table.table import count_occurrences
from phrasewright.segments.options import TranslationOption
from phrasewright.segments.postprocessing import TargetWords
from phrasewright.segments.source import SourceSegment
from phrasewright.text.negation import CLAUSE_BOUNDARIES, Negation, Polarity

_CONTEXT_LENGTH = 3  # target tokens on each side of an entry, in the sentence that it was extracted from
_COPY = "0"  # stands for a copied word, which is no word of the target language
_MAX_PARTICLE_LENGTH = 5  # letters; a longer negator may be a negated verb
_CACHE_SIZE = 1 << 16


class NegationConstraint:
    """Rejects phrase pairs that drop, add or reverse a negation."""

    def __init__(self, model: Model, polarity: PolarityModel) -> None:
        self._table, self._polarity = model.arrays.table, polarity
        self._spellings = model.target.vocabulary.words
        self._classify_id = lru_cache(_CACHE_SIZE)(self._classify_id_uncached)
        self._is_doubtful = lru_cache(_CACHE_SIZE)(self._is_doubtful_uncached)
        self._find_negations = lru_cache(64)(polarity.source.find_negations)

    def may_be_violated(self, segment: SourceSegment, output: TargetWords) -> bool:
        """Return False if the negative words of the two sides pair off in order, each within one token."""
        source = list(map(self._polarity.source.classify, map(itemgetter(0), segment.tokens)))
        target = list(map(self._classify_id, output.word_ids))
        if not any(source) and not any(target):
            return False
        source_marks = [(index, polarity) for index, polarity in enumerate(source) if polarity]
        target_marks = sorted(compress(zip(output.anchors, target, strict=True), target))
        return (
            min(output.word_ids) < 0
            or len(source_marks) != len(target_marks)
            or any(
                abs(i - j) > (first is second is Polarity.NEGATOR)
                or Polarity.CONCORD in (first, second)
                or (first, second) == (Polarity.AFFIXED, Polarity.NEGATOR)
                for (i, first), (j, second) in zip(source_marks, target_marks, strict=True)
            )
        )

    def is_satisfied(self, segment: SourceSegment, pairs: Sequence[PhrasePair]) -> bool:
        """Return whether the negations of `pairs` match those of their source tokens in `segment`."""
        source_texts = tuple(token.text for token in segment.tokens)
        start, end = min(pair.start for pair in pairs), max(pair.end for pair in pairs)
        in_segment = self._find_negations(source_texts)
        # A copied word is reported as unknown, so its negation needs no counterpart.
        copied = {pair.start for pair in pairs if pair.entry < 0 and not pair.option}
        source = [
            self._restrict_negation(negation, range(start, end), pairs, source_texts)
            for negation in in_segment
            if any(start <= index < end and index not in copied for index in negation.indices)
        ]
        classify = self._polarity.target.classify
        if not source and not any(classify(text) for pair in pairs for text in pair.texts):
            return True
        if any(self._is_base_dropped(pair, source_texts) for pair in pairs):
            return False
        token_pairs, texts, links = zip(*iter_links(pairs), strict=True)
        texts = tuple(
            _COPY if pair.start in copied else text for pair, text in zip(token_pairs, texts, strict=True)
        )
        # The user's terms, and the user's own rewording of a negation, are accepted unchanged.
        exempt_source = {
            index
            for option in (*(term for term in segment.options if term.is_binding), *_list_paraphrases(pairs))
            for index in range(option.start, option.end)
        }
        exempt_target = {
            index
            for index, pair in enumerate(token_pairs)
            if exempt_source.issuperset(links[index] or range(pair.start, pair.end))
        }
        if any(negation.is_required and negation.indices[0] < start for negation in in_segment):
            # In a single option, such a word may agree with the negator of an earlier one.
            exempt_target.update(j for j, text in enumerate(texts) if classify(text) is Polarity.CONCORD)
        exempt = exempt_source, exempt_target
        return not any(self._polarity.find_unmatched(source, (source_texts, texts), links, exempt))

    def _is_base_dropped(self, pair: PhrasePair, source_texts: Sequence[str]) -> bool:
        """Return whether a table entry translates an affixed word as a bare negator."""
        return (
            pair.entry >= 0
            and self._polarity.source.classify(source_texts[pair.end - 1]) is Polarity.AFFIXED
            and all(self._polarity.target.classify(text) is Polarity.NEGATOR for text in pair.texts)
            and max(map(len, pair.texts)) <= _MAX_PARTICLE_LENGTH
        )

    def _restrict_negation(
        self, negation: Negation, span: range, pairs: Sequence[PhrasePair], texts: Sequence[str]
    ) -> Negation:
        """Return the part of a source negation that lies in `span`, required only if its head does."""
        head = negation.indices[0]
        if head not in span:
            indices = [index for index in negation.indices if index in span]
            return Negation(indices, indices, False)
        if not negation.is_required and self._polarity.source.strip_affix(texts[head]):
            entry = next(pair.entry for pair in pairs if pair.start <= head < pair.end)
            is_adjective = self._polarity.source.is_negated_adjective(texts[head])
            return negation._replace(is_required=entry >= 0 and self._is_doubtful(entry, is_adjective))
        return negation

    def _is_doubtful_uncached(self, entry: int, is_adjective: bool) -> bool:
        """Return whether the entry of an affixed word is too rare to be trusted without a negation.

        That is so if the word `is_adjective`, or if the entry stood beside a negator in training.
        """
        record = self._table.entries[entry]
        if (count := count_occurrences(self._table, record)) is None:
            return False
        if is_adjective and (count == 1 or self._polarity.target.has_seeds):
            return True
        first = int(record["target"])
        end = first + int(self._table.shapes[record["shape"], 0])
        contexts = (
            self._table.words[max(first - _CONTEXT_LENGTH, 0) : first][::-1],
            self._table.words[end : end + 1],
        )
        # Without seed lists, most negators are known only as implicit words.
        min_polarity = Polarity.CONCORD if self._polarity.target.has_seeds else Polarity.IMPLICIT
        return any(
            self._classify_id(word) >= min_polarity
            for context in contexts
            for word in takewhile(
                lambda word: self._spellings[word] not in CLAUSE_BOUNDARIES, context.tolist()
            )
        )

    def _classify_id_uncached(self, word: int) -> Polarity:
        """Return the polarity of a target word. A word outside the vocabulary may have any."""
        return self._polarity.target.classify(self._spellings[word]) if word >= 0 else Polarity.IMPLICIT


def _list_paraphrases(pairs: Sequence[PhrasePair]) -> list[TranslationOption]:
    return [pair.option for pair in pairs if pair.option and pair.option.is_paraphrase]
