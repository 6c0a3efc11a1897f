"""The `phrasewright analogy` commands."""

import sys
from json import dumps

from cyclopts import App

from phrasewright.analogy import equations
from phrasewright.analogy.equations import DEFAULT_SOLUTION_LIMIT, Solver
from phrasewright.cli.display import print_json
from phrasewright.cli.options import Encoding, EngineDirectory, Json, Text, open_engine
from phrasewright.cli.streams import get_standard_input
from phrasewright.formats.lines import stream_lines

app = App(name="analogy", help="Solve analogies, and translate unknown words with them.")


@app.command
def solve(
    a: Text,
    b: Text,
    c: Text,
    /,
    *,
    solver: Solver = "shuffle",
    limit: int = DEFAULT_SOLUTION_LIMIT,
    json: Json = False,
) -> None:
    """Solve A : B = C : ? and write the solutions, best first, one a line.

    Parameters
    ----------
    solver
        Stroppa and Yvon's shuffle, which finds every solution, or Lepage's, which follows edit paths.
    limit
        The most solutions to write.
    """
    solutions = equations.solve(a, b, c, solver=solver, limit=limit)
    if json:
        print_json([solution._asdict() for solution in solutions])
    else:
        sys.stdout.writelines(f"{solution.text}\n" for solution in solutions)
    if not solutions:
        print("This equation has no solution.", file=sys.stderr)
    elif len(solutions) == limit == DEFAULT_SOLUTION_LIMIT:
        print(f"These are the best {limit:,}. For more, raise --limit.", file=sys.stderr)


@app.command
def translate(engine: EngineDirectory, /, *, json: Json = False, encoding: Encoding = None) -> None:
    """For each word or short phrase on standard input, write its best translation or an empty line.

    With --json, each line is an object with all the candidates and the analogies behind them.
    """
    loaded_engine = open_engine(engine)
    for words in stream_lines(get_standard_input(), "standard input", loaded_engine.source, encoding):
        for word in words:
            candidates = loaded_engine.guess(word)
            if json:
                record = {"word": word, "candidates": [candidate.as_dict() for candidate in candidates]}
                print(dumps(record, ensure_ascii=False))
            else:
                print(candidates[0].text if candidates else "")
        sys.stdout.flush()
