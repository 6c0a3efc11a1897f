"""A short, seeded run of each target of `fuzz/run.py`, without Atheris."""

import random
from importlib.util import find_spec

import pytest
from fuzz_targets import INSTRUMENTED_MODULES, TARGETS, mutate_structure
from hypothesis import given, settings
from hypothesis import strategies as st


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("target", sorted(TARGETS))
@settings(max_examples=150)
@given(seed=st.integers(0), mutation_count=st.integers(0, 4), inserted=st.just(b"") | st.binary(max_size=4))
def test_mutated_input_is_handled_or_refused(target, seed, mutation_count, inserted):
    check, seed_files = TARGETS[target]
    rng = random.Random(seed)
    data = rng.choice(seed_files).read_bytes()
    for _ in range(mutation_count):
        data = mutate_structure(data, rng)
    offset = rng.randrange(len(data) + 1)
    check(data[:offset] + inserted + data[offset:])


def test_every_instrumented_module_exists():
    assert [name for name in INSTRUMENTED_MODULES if not find_spec(name)] == []
