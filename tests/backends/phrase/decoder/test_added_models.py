"""Tests that the search's incremental scores equal the derivation's recomputed ones, with every model."""

import pytest

from phrasewright import demo
from phrasewright.backends.phrase.batch_packing import pack_segments
from phrasewright.backends.phrase.decoder.decoder import Decoder
from phrasewright.backends.phrase.decoder.hypotheses import NONE
from phrasewright.backends.phrase.model_files import load_model
from phrasewright.formats.lines import read_lines
from phrasewright.segments.preprocessing import preprocess


@pytest.mark.parametrize("line", [*read_lines(demo.DOCUMENT), "Fill the clean Zorblat steam tray now."])
def test_the_search_ranks_by_the_score_that_it_reports(demo_directory, line):
    model = load_model(demo_directory)
    decoder, segment = (
        Decoder(model.arrays, model.weights, model.search),
        preprocess(line, model.source, model.target),
    )
    derivations = decoder.decode(pack_segments([segment], model.extras.senses))
    graph = decoder._free_workspaces.pop()[1].graph
    best = graph.hypotheses[graph.stack[0]]
    assert (best["gap"], best["previous"] != NONE) == (len(segment.word_ids), True)
    assert best["score"] == pytest.approx(derivations.features[0] @ decoder.parameters.weights, abs=1e-3)
