"""Build the `Phrase` objects of a translation, when a caller asks for them."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any

from phrasewright.adaptation.linking import Linker
from phrasewright.backends.protocol import PhraseStep
from phrasewright.engine.translation import Phrase
from phrasewright.segments.options import Origin, TranslationOption
from phrasewright.segments.postprocessing import RenderedText
from phrasewright.segments.source import SourceSegment


def build_step_phrases(
    segment: SourceSegment,
    term_options: Sequence[TranslationOption],
    rendered: RenderedText,
    list_steps: Callable[[], Sequence[PhraseStep]],
) -> tuple[Phrase, ...]:
    """Return a phrase for each step of a hypothesis, with its spans in `segment` and in `rendered`."""
    terms: defaultdict[int, list[TranslationOption]] = defaultdict(list)
    for option in term_options:
        terms[option.start].append(option)
    phrases, starts, position = [], rendered.compute_token_offsets(), 0
    for step in list_steps():
        source, indices = segment.tokens[step.start : step.end], range(position, position + step.word_count)
        source_span = source[0].start, source[-1].end
        target_span = starts[position], starts[indices[-1]] + len(rendered.tokens[indices[-1]])
        rules = [
            f"{rendered.tokens[j]}: {rendered.number_rules[j]}" for j in indices if j in rendered.number_rules
        ]
        # Any option that contains a term can supply it, so add the term options of the source span.
        options = [step.option] if step.option else []
        options += [option for index in range(step.start, step.end) for option in terms[index]]
        phrases.append(
            Phrase(
                source=segment.text[slice(*source_span)],
                target=rendered.text[slice(*target_span)],
                source_span=source_span,
                target_span=target_span,
                source_tokens=tuple(token.text for token in source),
                target_tokens=tuple(rendered.tokens[position : indices.stop]),
                first_token=step.start,
                links=step.links,
                orientation=step.orientation,
                origin=step.origin,
                features=step.features,
                score=step.score,
                evidence=(*dict.fromkeys(option.evidence for option in options), *rules),
                segment=step.option.segment_id if step.option else None,
            )
        )
        position = indices.stop
    return tuple(phrases)


def build_whole_phrase(
    linker: Linker, segment: SourceSegment, text: str, origin: Origin, /, **fields: Any
) -> tuple[Phrase, ...]:
    """Return one phrase from all of `segment` to `text`. `fields` has its features, score and evidence."""
    target, links = linker.link_text(segment, text)
    phrase = Phrase(
        source=segment.text,
        target=text,
        source_span=(0, len(segment.text)),
        target_span=(0, len(text)),
        source_tokens=tuple(token.text for token in segment.tokens),
        target_tokens=tuple(token.text for token in target),
        first_token=0,
        links=tuple(links),
        orientation="monotone",
        origin=origin,
        **fields,
    )
    return (phrase,)
