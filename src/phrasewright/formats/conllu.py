"""CoNLL-U: treebanks, the layers derived from them, and the inputs of the Surface Realisation Shared Task."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

from phrasewright.errors import InputError
from phrasewright.formats.lines import read_lines

MAX_WORDS = 1000
MAX_GRAPH_NODES = 8 * MAX_WORDS  # a word may add several meta-nodes
NO_HEAD = -1
_COLUMN_COUNT = 10
_TASK_METADATA = re.compile(r"original_id|id\d+|lin")
_RANGE = re.compile(r"(\d{1,9})-(\d{1,9})")
_EMPTY_NODE = re.compile(r"\d+\.\d+")


@dataclass(slots=True)
class Node:
    """A word of a tree or a node of a semantic graph."""

    lemma: str
    upos: str = ""
    xpos: str = ""
    feats: str = ""  # sorted, as in `Number=Plur|Person=3`
    head: int = NO_HEAD  # an index into the sentence's nodes
    relation: str = ""
    hint: int = 0  # the shared task's `lin`: the position among the head's hinted dependents
    origin: tuple[int, ...] = ()  # indices of the source layer's nodes, the main one first
    deep_relation: str = ""  # set only while a deep tree is being realised
    deep_feats: str = ""  # set only while a deep tree is being realised
    form: str = ""
    space_after: bool = True
    token: str = ""  # the multiword token that starts here
    token_word_count: int = 1
    arcs: tuple[tuple[int, str], ...] = ()  # in a graph: each predicate of which this is an argument


type Tree = list[Node]


@dataclass(slots=True)
class Sentence:
    """A tree or graph with its comment lines and source location."""

    nodes: Tree
    comments: list[str] = field(default_factory=list)
    location: str = "The sentence"  # its file, line and name, for messages

    @property
    def is_graph(self) -> bool:
        return any(node.arcs for node in self.nodes)


@lru_cache(1 << 14)
def split_feats(feats: str) -> Mapping[str, str]:
    """Return the values of the FEATS string `feats` by feature name."""
    return dict(pair.partition("=")[::2] for pair in feats.split("|") if "=" in pair)


def join_feats(feats: Mapping[str, str]) -> str:
    """Return the sorted FEATS string of `feats`, omitting empty values."""
    return "|".join(f"{name}={feats[name]}" for name in sorted(feats, key=str.lower) if feats[name])


def read_conllu(path: str | Path, encoding: str | None = None) -> list[Sentence]:
    """Return the sentences of the CoNLL-U file at `path`, decoded with `encoding` if given."""
    return list(parse_conllu(read_lines(path, encoding=encoding), str(path)))


def parse_conllu(lines: Iterable[str], name: str) -> Iterator[Sentence]:
    """Yield the sentences in `lines`. Error messages use `name` as the file name.

    Each sentence is a tree or, with `_` for every head, a connected graph given by the DEPS column.
    """
    rows: list[tuple[int, str]] = []
    comments: list[str] = []
    sentence_count = 0
    for number, line in enumerate([*lines, ""], 1):
        line = unicodedata.normalize("NFC", line.strip(" \r"))
        if line.startswith("#"):
            comments.append(line)
        elif line.strip():
            rows.append((number, line))
        elif rows:
            sentence_count += 1
            yield _SentenceReader(name, sentence_count, comments).read_sentence(rows)
            rows, comments = [], []


class _SentenceReader:
    """A parser for one sentence, which tracks line numbers for error messages."""

    def __init__(self, name: str, sentence_count: int, comments: list[str]) -> None:
        sentence_ids = [line.partition("=")[2].strip() for line in comments if line.startswith("# sent_id")]
        self._file_name, self._comments = name, comments
        self._sentence_name = f"sentence {sentence_count}" + (f" ({sentence_ids[0]})" if sentence_ids else "")
        self._line_numbers: list[int] = []

    def _format_location(self, line: int) -> str:
        return f"{self._file_name}, line {line}, {self._sentence_name}"

    def _make_error(self, line: int, message: str) -> InputError:
        return InputError(f"{self._format_location(line)}: {message}")

    def read_sentence(self, rows: list[tuple[int, str]]) -> Sentence:
        """Return the validated sentence in `rows`, which are (line number, text) pairs."""
        words, tokens = self._split_rows(rows)
        is_graph = all(cells[6] == "_" for cells in words) and any(cells[8] != "_" for cells in words)
        if len(words) > (limit := MAX_GRAPH_NODES if is_graph else MAX_WORDS):
            raise self._make_error(rows[0][0], f"it has over {limit:,} nodes. Split it into sentences.")
        index = {"0": NO_HEAD}
        for line, cells in zip(self._line_numbers, words, strict=True):
            if cells[0] in index:
                raise self._make_error(
                    line, f"the id {cells[0]} is taken. Put an empty line between sentences."
                )
            index[cells[0]] = len(index) - 1
        nodes = [
            self._parse_node(*row, index, is_graph) for row in zip(self._line_numbers, words, strict=True)
        ]
        for line, first, last, cells in tokens:
            if not NO_HEAD < index.get(first, NO_HEAD) < index.get(last, NO_HEAD):
                raise self._make_error(line, f"the token {cells[0]} covers no run of words. Correct its id.")
            start, end = index[first], index[last]
            nodes[start].token, nodes[start].token_word_count = cells[1], end - start + 1
            nodes[end].space_after = "SpaceAfter=No" not in cells[9]
        if is_graph:
            self._check_graph(nodes)
        else:
            self._check_tree(nodes)
        return Sentence(nodes, self._comments, self._format_location(rows[0][0]))

    def _split_rows(
        self, rows: list[tuple[int, str]]
    ) -> tuple[list[list[str]], list[tuple[int, str, str, list[str]]]]:
        words, tokens = [], []
        for line, text in rows:
            cells = text.split("\t") if "\t" in text else text.split()
            if len(cells) < _COLUMN_COUNT or "".join(cells[_COLUMN_COUNT:]).strip():
                raise self._make_error(
                    line, f"it has {len(cells)} columns. CoNLL-U has ten, between tabs, with _ for a gap."
                )
            if " " in text or "" in cells:
                cells = [cell.strip(" ") or "_" for cell in cells[:_COLUMN_COUNT]]
            if cells[0].isdecimal():
                words.append(cells)
                self._line_numbers.append(line)
            elif range_match := _RANGE.fullmatch(cells[0]):
                tokens.append((line, range_match[1], range_match[2], cells))
            elif not _EMPTY_NODE.fullmatch(cells[0]):
                raise self._make_error(line, f"{cells[0]!r} is not a word's number. Start a comment with #.")
        if not words:
            raise self._make_error(rows[0][0], "it has no words. Remove it.")
        return words, tokens

    def _parse_node(self, line: int, cells: list[str], index: dict[str, int], is_graph: bool) -> Node:
        _, form, lemma, upos, xpos, feats, head, relation, arcs, misc = cells
        try:
            feats, hint = _clean_feats(feats)
            origin = split_feats(misc).get("From") if "From=" in misc else None
            sources = tuple(int(number) - 1 for number in origin.split(",")) if origin else ()
        except ValueError:
            raise self._make_error(
                line, "lin or From is not a number. Write as in lin=+1 or From=2,3."
            ) from None
        # The shared task puts the lemma in the form's column, and some treebanks have no lemmas.
        lemma = form if lemma == "_" else lemma
        node = Node(lemma, upos.strip("_").upper(), xpos.strip("_"), feats, hint=hint, origin=sources)
        node.form, node.space_after = form, "SpaceAfter=No" not in misc
        try:
            if not is_graph:
                node.head, node.relation = index[head], relation
            elif arcs != "_":
                pairs = (arc.partition(":") for arc in arcs.split("|"))
                node.arcs = tuple((index[source], label) for source, _, label in pairs if source != "0")
        except KeyError as error:
            raise self._make_error(
                line, f"the head {error.args[0]} is missing. Give the id of a node of this sentence."
            ) from None
        return node

    def _check_tree(self, nodes: Tree) -> None:
        reached_from = [NO_HEAD] * len(nodes)
        for start in range(len(nodes)):
            index = start
            while index != NO_HEAD and reached_from[index] == NO_HEAD:
                reached_from[index], index = start, nodes[index].head
            if index != NO_HEAD and reached_from[index] == start:
                raise self._make_cycle_error(nodes, index)
        roots = [index for index, node in enumerate(nodes) if node.head == NO_HEAD]
        if len(roots) > 1:
            raise self._make_error(
                self._line_numbers[roots[1]], "this is a second root. Give only one node the head 0."
            )

    def _make_cycle_error(self, nodes: Tree, index: int) -> InputError:
        return self._make_error(
            self._line_numbers[index], f"{nodes[index].lemma!r} is on a cycle. Correct one of its heads."
        )

    def _check_graph(self, nodes: Tree) -> None:
        try:
            TopologicalSorter(
                {index: [arc[0] for arc in node.arcs] for index, node in enumerate(nodes)}
            ).prepare()
        except CycleError as error:
            raise self._make_cycle_error(nodes, error.args[1][0]) from None
        neighbours: list[list[int]] = [[source for source, _ in node.arcs] for node in nodes]
        for index, node in enumerate(nodes):
            for source, _ in node.arcs:
                neighbours[source].append(index)
        unreached, pending = set(range(1, len(nodes))), [0]
        while pending:
            reached = unreached.intersection(neighbours[pending.pop()])
            unreached -= reached
            pending += reached
        if unreached:
            raise self._make_error(
                self._line_numbers[min(unreached)], "this node is cut off from the first. Add an arc."
            )


@lru_cache(1 << 14)
def _clean_feats(feats: str) -> tuple[str, int]:
    """Return `feats` without the shared task's metadata, and the order hint that it contains."""
    pairs = split_feats(feats)
    kept = {name: value for name, value in pairs.items() if not _TASK_METADATA.fullmatch(name)}
    return join_feats(kept), int(pairs.get("lin", 0))


def format_conllu(sentence: Sentence) -> str:
    """Return the CoNLL-U lines of `sentence`, including the terminating empty line."""
    lines, is_graph = list(sentence.comments), sentence.is_graph
    token_end = 0
    for number, node in enumerate(sentence.nodes, 1):
        if node.token:
            token_end = number + node.token_word_count - 1
            spacing = "_" if sentence.nodes[token_end - 1].space_after else "SpaceAfter=No"
            lines.append("\t".join([f"{number}-{token_end}", node.token, *"_" * 7, spacing]))
        feats = "|".join(filter(None, [node.feats, f"lin={node.hint:+d}" if node.hint else ""]))
        misc = {
            "From": ",".join(str(source + 1) for source in node.origin),
            "SpaceAfter": "" if node.space_after or number <= token_end else "No",
        }
        arcs = "|".join(f"{source + 1}:{label}" for source, label in sorted(node.arcs))
        head = "" if is_graph else str(node.head + 1)
        cells = (
            node.form,
            node.lemma,
            node.upos,
            node.xpos,
            feats,
            head,
            node.relation,
            arcs,
            join_feats(misc),
        )
        lines.append("\t".join([str(number), *(cell or "_" for cell in cells)]))
    return "\n".join(lines) + "\n\n"
