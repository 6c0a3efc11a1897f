"""The command line: parse, call the library, render. Results go to stdout, and all else to stderr."""

import gc
import os
import sys
from collections.abc import Sequence

from cyclopts import App, Parameter

from phrasewright.cli.interrupts import INTERRUPT_EXIT_CODE, exit_on_interrupt
from phrasewright.cli.streams import configure_standard_output
from phrasewright.errors import PhrasewrightError, describe_os_error
from phrasewright.storage.output_paths import check_output_stream

_BROKEN_PIPE_EXIT_CODE = 141  # 128 + SIGPIPE


def _build_app() -> App:
    """Return the command-line application. Each command's module is imported only when it runs."""
    app = App(
        name="phrasewright",
        help="Machine translation that learns from your own translations, on a CPU, offline.",
        default_parameter=Parameter(negative=()),
        result_action="return_none",
    )
    commands = {
        "demo": ("demo:demo", "Train on a bundled memory, translate and explain."),
        "train": ("train:train", "Create an engine from your translations, or add to one."),
        "translate": ("translate:translate", "Translate a document, or standard input line by line."),
        "serve": ("serve:serve", "Post-edit in a browser, and serve OmegaT, Weblate and other tools."),
        "explain": ("explain:explain", "Show why a sentence was translated as it was."),
        "learn": ("learn:learn", "Add corrections, which take effect immediately."),
        "memory": ("memory:app", "Import, export, search and edit the translation memory."),
        "terms": ("terms:app", "Manage the termbase that the engine enforces."),
        "concordance": ("concordance:concordance", "See how a word or phrase was translated before."),
        "check": ("check:check", "Check a source text, or a translation against its source."),
        "corpus": ("corpus:app", "Count words, n-grams, keywords and collocations."),
        "analogy": ("analogy:app", "Solve analogies, and translate unknown words with them."),
        "lookup": ("inspect:lookup", "List a source phrase's translations."),
        "lm": ("inspect:lm", "Score a sentence under the language model."),
        "weights": ("inspect:weights", "List an engine's features and weights."),
        "score": ("score:score", "Score and compare translations: BLEU, chrF, TER and more."),
        "report": ("report:report", "Compare systems in one HTML page."),
        "challenge": ("challenge:app", "Build and score test sets for ambiguous words."),
        "mqm": ("mqm:app", "Count, convert and propose MQM error annotations."),
        "rate": ("rate:app", "Make blind rating sheets, and read them back."),
        "combine": ("combine:combine", "Make one translation out of several systems' outputs."),
        "align": ("align:app", "Align the words or sentences of parallel text."),
        "moses": ("moses:app", "Exchange models with Moses."),
        "deep": ("deep:app", "Derive deep trees, and generate sentences from them."),
    }
    for index, (name, (target, summary)) in enumerate(commands.items()):
        app.command(f"phrasewright.cli.{target}", name=name, help=summary, sort_key=index)
    return app


def main(arguments: Sequence[str] | None = None) -> None:
    """Run the command in `arguments` (default: `sys.argv`), and exit with a message on an expected error."""
    configure_standard_output()
    # Imports and corpora make millions of objects and few cycles; the default threshold rescans them often.
    gc.set_threshold(100_000)
    try:
        check_output_stream(sys.stdout, sys.argv[1:] if arguments is None else arguments)
        with exit_on_interrupt():
            _build_app()(arguments)
            sys.stdout.flush()
        gc.freeze()  # skips the full collection at interpreter exit
    except PhrasewrightError as error:
        sys.exit(f"phrasewright: {error}")
    except BrokenPipeError:
        _drop_unwritable_output()
        sys.exit(_BROKEN_PIPE_EXIT_CODE)
    except OSError as error:
        _drop_unwritable_output()
        sys.exit(f"phrasewright: {error.filename or 'output'}: {describe_os_error(error)}")
    except MemoryError:
        sys.exit("phrasewright: There is not enough memory. Close other programs, or use a smaller input.")
    except KeyboardInterrupt:
        sys.exit(INTERRUPT_EXIT_CODE)


def _drop_unwritable_output() -> None:
    """Redirect unwritable standard streams to the null device, so the flush at exit cannot fail."""
    for stream in (sys.stdout, sys.stderr):
        try:
            stream.flush()
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
