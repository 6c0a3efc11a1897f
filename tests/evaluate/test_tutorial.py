import json
import re
import shlex
from pathlib import Path

TUTORIAL = Path(__file__).parents[2] / "docs/tutorial.md"


def test_the_tutorial_runs_and_shows_what_it_says(run, write):
    outputs = []
    for name, block_type, code in re.findall(
        r"(?s)(?:`([^`\n]+)`:\n\n)?```(\w+)\n(.*?)\n```", TUTORIAL.read_text("utf-8")
    ):
        if block_type == "text":
            write(name, code)
        elif block_type == "python":
            exec(code)
        else:
            outputs += [run("", *shlex.split(line)[1:]) for line in code.split("\n")]
    edited, independent = (
        json.loads(run(f"score tuned.es.txt --ref {name}.es.txt --json"))[0]["bleu"]
        for name in ("post-edit", "reference")
    )
    assert edited > independent + 10
    assert any("(automatic)" in text and "Accuracy" in text for text in outputs)
    assert Path("tuned.es.txt").read_bytes() != Path("changed.es.txt").read_bytes()
    assert "Errors (MQM)" in Path("report.html").read_text("utf-8")
