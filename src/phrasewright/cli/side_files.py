"""Write the Moses-style side files of a translation: details, unknown words and n-best lists."""

from contextlib import ExitStack
from pathlib import Path
from typing import Self

from phrasewright.engine.translation import Translation
from phrasewright.formats.pharaoh import format_links
from phrasewright.formats.writing import write_atomically

SIDE_FILE_NAMES = "translation-details.txt", "unknown-words.txt", "nbest.txt"


def _escape_field(text: str) -> str:
    return text.replace("|", "&#124;")


class SideFiles:
    """A writer of the three side files. Segments are numbered from 0, as in Moses.

    Existing files are replaced only on exit, because a pipe may be feeding one of them to standard input.
    """

    def __init__(self, output_directory: Path) -> None:
        output_directory.mkdir(mode=0o700, parents=True, exist_ok=True)
        with ExitStack() as stack:
            self._files = [
                stack.enter_context(write_atomically(output_directory / name)) for name in SIDE_FILE_NAMES
            ]
            self._stack = stack.pop_all()
        self._directory, self._segment_index = output_directory, 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        """Keep the segments added so far even after an error, as standard output does."""
        self._stack.close()

    def add_translation(self, translation: Translation) -> None:
        """Append the entries of `translation` to each side file."""
        texts = (
            _format_details(translation, self._segment_index),
            " ".join(translation.unknown_words) + "\n",
            _format_n_best(translation, self._segment_index),
        )
        for name, file, text in zip(SIDE_FILE_NAMES, self._files, texts, strict=True):
            try:
                file.write(text.encode())
            except OSError as error:
                error.filename = str(self._directory / name)
                self._stack.__exit__(type(error), error, error.__traceback__)  # discards the partial files
                raise
        self._segment_index += 1


def _format_details(translation: Translation, segment_index: int) -> str:
    lines = [f"SOURCE {segment_index}: {translation.source}", f"TARGET {segment_index}: {translation.text}"]
    for phrase in translation.phrases:
        span = f"[{phrase.first_token}..{phrase.first_token + len(phrase.source_tokens) - 1}]"
        fields = phrase.source, phrase.target, format_links(phrase.links), phrase.orientation, phrase.origin
        lines.append(f"  {span} {' ||| '.join(map(_escape_field, fields))} ||| {phrase.score:.4f}")
    return "\n".join(lines) + "\n\n"


def _format_n_best(translation: Translation, segment_index: int) -> str:
    lines = []
    for candidate in (translation, *translation.alternatives):
        features = " ".join(f"{name}= {value:.6g}" for name, value in candidate.features.items())
        lines.append(
            f"{segment_index} ||| {_escape_field(candidate.text)} ||| {features} ||| {candidate.score:.4f}\n"
        )
    return "".join(lines)
