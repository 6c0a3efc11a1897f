"""Adjust the word links of a stored pair so that no extracted phrase loses or reverses a meaning.

A phrase pair contains both ends of each of its links. So linking all the words of a free rewording to each
other lets the rewording be reused whole, and never in part.
"""

from collections.abc import Sequence
from itertools import accumulate, product, takewhile
from typing import NamedTuple

import numpy as np

from phrasewright.adaptation.content_words import ContentWords
from phrasewright.adaptation.lexicon import Lexicon
from phrasewright.adaptation.polarity import get_anchors
from phrasewright.align.pins import BARRED, FREE, Pins
from phrasewright.backends.phrase.table.quantities import bar_quantities
from phrasewright.corpus.sentences import AlignedText, Links
from phrasewright.corpus.vocabulary import NUMBER
from phrasewright.kernels.arrays import Floats
from phrasewright.segments.source import SourceSegment
from phrasewright.text.negation import CLAUSE_BOUNDARIES, Negation, find_unmatched
from phrasewright.text.numbers_locale import list_numerals

_MIN_EVIDENCE = 0.03  # for a link to be more than the aligner's guess
_QUANTITY_RADIUS = 2  # tokens on each side of a reworded unit that may belong to the rewording
_SCOPE_LENGTH = 3  # tokens after a negator that it may negate


class RelinkedPair(NamedTuple):
    """The adjusted links and pins of a pair, and its reworded source tokens."""

    text: AlignedText
    pins: Pins
    paraphrased: frozenset[int]  # the source tokens of a negation that the translation rewords
    idiomatic: frozenset[int]  # those of them that no negative word translates, such as "not available"


class Relinker:
    """The mutable word links of one pair."""

    def __init__(
        self,
        model: Lexicon,
        content_words: ContentWords,
        segments: tuple[SourceSegment, SourceSegment],
        linked: tuple[AlignedText, Pins | None, Floats],
    ) -> None:
        """Start from `linked`: the pair's links, pins, and evidence [source tokens, target tokens]."""
        text, pins, evidence = linked
        self._model, self._texts = model, [[token.text for token in side.tokens] for side in segments]
        pins = pins or Pins(*(np.full(len(side), FREE, np.int32) for side in self._texts))
        if BARRED in pins.source or BARRED in pins.target:
            text, pins = self._bar_quantities(text, pins)
        self._text, self._pins = text, pins
        self._links = set(zip(text.links.source.tolist(), text.links.target.tolist(), strict=True))
        self._attested = [link for link in self._links if evidence[link] >= _MIN_EVIDENCE]
        self._is_content = (
            content_words.flag_source_words(segments[0]),
            list(map(content_words.is_target_content, self._texts[1])),
        )
        # The content words of each side that nothing is known to translate.
        self._unexplained = [
            {
                index
                for index, (flag, pin) in enumerate(zip(flags, side_pins.tolist(), strict=True))
                if flag and pin == FREE
            }
            - {link[side] for link in self._attested}
            for side, (flags, side_pins) in enumerate(zip(self._is_content, pins, strict=True))
        ]
        self._idiomatic: set[int] = set()
        self._segments = segments

    def relink(self, allows_omissions: bool) -> RelinkedPair:
        """Return the new links. Unless it `allows_omissions`, an untranslated content word is barred."""
        link_count = len(self._links)
        self._bar_reworded_quantities()
        paraphrased = self._join_negations()
        self._attach_content_words(allows_omissions)
        if not allows_omissions:
            self._attach_collocates()
        if len(self._links) == link_count:
            return RelinkedPair(self._text, self._pins, paraphrased, frozenset(self._idiomatic))
        links = Links(*np.array(sorted(self._links), np.int32).T.copy())
        return RelinkedPair(
            self._text._replace(links=links), self._pins, paraphrased, frozenset(self._idiomatic)
        )

    def _bar_quantities(self, text: AlignedText, pins: Pins) -> tuple[AlignedText, Pins]:
        return bar_quantities(
            text, pins, (np.array(self._flag_numerals(0)), np.array(self._flag_numerals(1)))
        )

    def _flag_numerals(self, side: int) -> list[bool]:
        numerals = list_numerals((self._model.source, self._model.target)[side].code)
        return [word.lower() in numerals for word in self._texts[side]]

    def _bar_reworded_quantities(self) -> None:
        """Bar an unexplained word after a number that the other side lacks, and the words that replace both.

        "Twice a day" for "cada 12 horas" has no part that translates a part.
        """
        for side, other in (0, 1), (1, 0):
            for index in np.flatnonzero(self._pins[side] == BARRED).tolist():
                if self._segments[side].word_ids[index] != NUMBER or index + 1 not in self._unexplained[side]:
                    continue
                counterparts = {link[other] for link in self._links if link[side] == index + 1}
                nearby = {
                    k + step for k in counterparts for step in range(-_QUANTITY_RADIUS, _QUANTITY_RADIUS + 1)
                }
                nearby = nearby or set(range(len(self._texts[other])))
                # A spelled number may be the same one; if it is not, `UnitConstraint` compares the units.
                if nearby.isdisjoint(np.flatnonzero(self._flag_numerals(other)).tolist()):
                    self._pins[side][index + 1] = BARRED
                    free = set(np.flatnonzero(self._pins[other] == FREE).tolist())
                    unlinked = free - {link[other] for link in self._links}
                    self._pins[other][list(nearby & (self._unexplained[other] | unlinked))] = BARRED

    def _list_anchors(self) -> list[Sequence[int]]:
        """Return, for each target token, the source tokens that it or its neighbour is linked to."""
        links: list[list[int]] = [[] for _ in self._texts[1]]
        for i, j in sorted(self._links):
            links[j].append(i)
        return get_anchors(links)

    def _join_negations(self) -> frozenset[int]:
        """Join each negator that has no negator opposite to the words that stand for it; return those."""
        lexicons = self._model.source.negation_lexicon, self._model.target.negation_lexicon
        source, target = (
            lexicon.find_negations(texts) for lexicon, texts in zip(lexicons, self._texts, strict=True)
        )
        if not any(negation.is_required for negation in (*source, *target)):
            return frozenset()
        anchors = self._list_anchors()
        target = [
            negation._replace(source_indices=[i for j in negation.indices for i in anchors[j]])
            for negation in target
        ]
        unmatched = find_unmatched(
            *([negation for negation in side if negation.is_required] for side in (source, target))
        )
        clauses = list(accumulate(text in CLAUSE_BOUNDARIES for text in self._texts[0]))
        paraphrased: set[int] = set()
        for side, negations in enumerate(unmatched):
            for negation in negations:
                if lexicons[1 - side].is_complete or not self._is_attested(side, negation):
                    in_clause = {
                        i for i, clause in enumerate(clauses) if clause == clauses[negation.source_indices[0]]
                    }
                    group = self._find_rewording(side, negation, (source, target)[1 - side], in_clause)
                    paraphrased |= self._link_groups(*group)
        return frozenset(paraphrased)

    def _is_attested(self, side: int, negation: Negation) -> bool:
        return any(link[side] in negation.indices for link in self._attested)

    def _find_rewording(
        self, side: int, negation: Negation, opposite: Sequence[Negation], in_clause: set[int]
    ) -> list[set[int]]:
        """Return the source and target tokens that express `negation`, which is on `side`."""
        group: list[set[int]] = [set(), set()]
        group[side].update(negation.indices)
        lexicon = (self._model.source, self._model.target)[side].negation_lexicon
        scope = range(negation.indices[0], negation.indices[-1] + _SCOPE_LENGTH + 1)
        # A word that is known to translate one outside the negation's scope, or a negative one, is excluded.
        excluded = {
            link[1 - side]
            for link in self._attested
            if link[side] not in negation.indices
            and (link[side] not in scope or lexicon.classify(self._texts[side][link[side]]))
        }
        implicit = [
            candidate
            for candidate in opposite
            if not candidate.is_required
            and in_clause.issuperset(candidate.source_indices)
            and excluded.isdisjoint(candidate.indices)
        ]
        if implicit:
            head = negation.source_indices[0]
            group[1 - side].update(
                min(implicit, key=lambda candidate: abs(candidate.source_indices[0] - head)).indices
            )
        else:
            anchors = self._list_anchors()
            group[0] |= self._unexplained[0] & in_clause
            group[1] |= {j for j in self._unexplained[1] if not in_clause.isdisjoint(anchors[j])}
            # The auxiliary before a reworded predicate, as in "is full", has no translation of its own.
            free = {i for i in in_clause if self._pins.source[i] == FREE} - {i for i, _ in self._attested}
            group[0] |= {i - 1 for i in group[0]} & free
        has_counterpart = bool(group[1 - side] or self._add_linked(group)[1 - side])
        # "No olvide" translates "remember" and "no tome" may translate "avoid", but the verb alone does not.
        # The table and the spelling also link opposites, so only an `implicit` word makes a link reliable.
        negated = self._find_negated_word(side, negation)
        if implicit and (negated is None or any(link[side] == negated for link in self._attested)):
            return self._add_linked(group)
        if negated is not None:
            group[side].add(negated)
        group = self._add_linked(group)
        if not has_counterpart:
            self._bar_tokens(*group)
            return [set(), set()]
        self._idiomatic |= group[0]
        return group

    def _add_linked(self, group: Sequence[set[int]]) -> list[set[int]]:
        """Return the source and target indices of `group`, with the tokens that are linked to them."""
        touching = [link for link in self._links if link[0] in group[0] or link[1] in group[1]]
        return [indices | {link[side] for link in touching} for side, indices in enumerate(group)]

    def _find_negated_word(self, side: int, negation: Negation) -> int | None:
        """Return the index of the first content word after `negation` in its clause, or else before it."""
        texts, head = self._texts[side], negation.indices[0]
        after = range(head + 1, min(negation.indices[-1] + _SCOPE_LENGTH + 1, len(texts)))
        before = range(head - 1, max(head - _SCOPE_LENGTH - 1, -1), -1)
        for indices in after, before:
            for index in takewhile(lambda index: texts[index] not in CLAUSE_BOUNDARIES, indices):
                is_free = self._pins[side][index] == FREE and index not in negation.indices
                if is_free and self._is_content[side][index]:
                    return index
        return None

    def _link_groups(self, source: set[int], target: set[int]) -> set[int]:
        """Link all of `source` to all of `target` and return `source`, or bar the tokens if one is empty."""
        if source and target:
            self._links.update(product(source, target))
            return source
        self._bar_tokens(source, target)
        return set()

    def _bar_tokens(self, source: set[int], target: set[int]) -> None:
        self._pins.source[list(source)] = self._pins.target[list(target)] = BARRED

    def _attach_collocates(self) -> None:
        """Give each unlinked target content word the links of its one content neighbour: "haga clic"."""
        linked = {j for _, j in self._links}
        for j in sorted(self._unexplained[1] - linked):
            neighbours = [k for k in (j - 1, j + 1) if k in linked and self._is_content[1][k]]
            if len(neighbours) == 1 and self._pins.target[j] == self._pins.target[neighbours[0]] == FREE:
                self._links |= {(i, j) for i, k in self._links if k == neighbours[0]}

    def _attach_content_words(self, allows_omissions: bool) -> None:
        """Link each source content word that is linked to none, to the nearest unexplained target word."""
        translated = {i for i, j in self._links if self._is_content[1][j]}
        if not (dropped := sorted(self._unexplained[0] - translated)):
            return
        anchors, linked = self._list_anchors(), {j for _, j in self._links}
        candidates = sorted(j for j in self._unexplained[1] - linked if self._pins.target[j] == FREE)
        for i in dropped:
            if candidates:
                self._links.add((i, min(candidates, key=lambda j: abs(anchors[j][0] - i))))
            elif not allows_omissions:
                self._pins.source[i] = BARRED
