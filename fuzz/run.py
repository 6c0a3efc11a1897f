"""Fuzz a parser and the code that uses its result with Atheris: `python fuzz/run.py TARGET [FLAGS]`."""

import inspect
import random
import sys
import warnings
from importlib import import_module

import atheris
from fuzz_targets import INSTRUMENTED_MODULES, TARGETS, mutate_structure

BYTE_MUTATION_RATE = 0.3  # Parsers reject most random bytes, so the other mutations change a field or a line.


def mutate_input(data, max_size, seed):
    """Return a mutation of `data`, determined by `seed`, of at most `max_size` bytes."""
    rng = random.Random(seed)
    if rng.random() < BYTE_MUTATION_RATE:
        return atheris.Mutate(data, max_size)
    return mutate_structure(data, rng)[:max_size]


def instrument_members(namespace, module_name):
    """Add coverage instrumentation to the functions and classes in `namespace` that `module_name` defines."""
    for member in vars(namespace).values():
        if getattr(member, "__module__", None) == module_name:
            if inspect.isfunction(member):
                atheris.instrument_func(member)
            elif inspect.isclass(member):
                instrument_members(member, module_name)


def main():
    if len(sys.argv) < 2 or sys.argv[1] not in TARGETS:
        sys.exit(f"The first argument must be one of: {', '.join(sorted(TARGETS))}.")
    check, seed_files = TARGETS[sys.argv[1]]
    for seed_file in seed_files:
        check(seed_file.read_bytes())  # compiles the kernels, which would count as a hang
    for module_name in INSTRUMENTED_MODULES:
        instrument_members(import_module(module_name), module_name)
    warnings.simplefilter("error", RuntimeWarning)
    flags = ["-timeout=10", "-max_len=8000", f"-seed_inputs={','.join(map(str, seed_files))}", *sys.argv[2:]]
    atheris.Setup([sys.argv[0], *flags], lambda data: check(data), custom_mutator=mutate_input)
    atheris.Fuzz()


if __name__ == "__main__":
    main()
