"""`phrasewright demo`"""

from pathlib import Path
from tempfile import TemporaryDirectory

import phrasewright
from phrasewright.cli.display import show_progress
from phrasewright.cli.explain import print_explanation
from phrasewright.cli.options import Threads
from phrasewright.cli.train import print_summary
from phrasewright.demo import DOCUMENT, MEMORY, SOURCE, TARGET
from phrasewright.formats.lines import read_lines


def demo(*, keep: Path | None = None, threads: Threads = None) -> None:
    """Train on a small bundled memory, translate a new document, and explain one sentence.

    Parameters
    ----------
    keep
        A new directory in which to keep the engine.
    """
    if keep and keep.exists():
        raise phrasewright.InputError(f"{keep} exists. Name a new directory for the demo's engine.")
    print("1. Training on the English-Spanish manuals of an invented espresso machine.")
    print(
        "   They are model-written and repetitive, so the scores say nothing about real text.\n", flush=True
    )
    with TemporaryDirectory(ignore_cleanup_errors=True) as temporary_directory:
        with show_progress() as progress:
            engine = phrasewright.train(
                keep or temporary_directory,
                MEMORY,
                source=SOURCE,
                target=TARGET,
                threads=threads,
                progress=progress,
            )
        print_summary(engine.summary)
        print("\n2. Translating a document that the engine has not seen.\n")
        lines = read_lines(DOCUMENT)
        for translation in engine.translate_all(lines, threads=threads):
            print(f"{SOURCE}  {translation.source}\n{TARGET}  {translation.text}\n")
        print("3. Explaining its first sentence.\n")
        print_explanation(engine.explain(lines[0]))
    print("\nNext, with your own translations: phrasewright train my-engine memory.tmx")
    print(f"Or do it all in your browser, in the workbench: phrasewright serve {keep or ''}".rstrip())
