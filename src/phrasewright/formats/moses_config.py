"""Read and write the part of moses.ini that describes a standard phrase-based model."""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from phrasewright.errors import InputError, check_range
from phrasewright.formats.lines import read_lines

# Each supported feature's number of weights, and the arguments that it may have, with their allowed values.
_ANY: tuple[str, ...] = ()
_FACTORS = {"input-factor": ("0",), "output-factor": ("0",)}
_REORDERINGS = tuple(
    f"{basis}msd-bidirectional-fe{end}" for basis in ("", "wbe-", "phrase-") for end in ("", "-allff")
)
_FEATURES: dict[str, tuple[int, dict[str, tuple[str, ...]]]] = {
    "UnknownWordPenalty": (1, {}),
    "WordPenalty": (1, {}),
    "PhrasePenalty": (1, {}),
    "Distortion": (1, {}),
    "PhraseDictionaryMemory": (4, {"path": _ANY, "table-limit": _ANY, "num-features": ("4",), **_FACTORS}),
    "LexicalReordering": (6, {"path": _ANY, "type": _REORDERINGS, "num-features": ("6",), **_FACTORS}),
    "KENLM": (1, {"path": _ANY, "order": _ANY, "lazyken": _ANY, "load": _ANY, "factor": ("0",)}),
}
_REQUIRED = ("PhraseDictionaryMemory", "KENLM")
_FIXED_SECTIONS = {
    "input-factors": ["0"],
    "output-factors": ["0"],
    "mapping": ["0 T 0", "T 0"],
    "inputtype": ["0"],
    "search-algorithm": ["0", "1"],
}
_SEARCH_SECTIONS = ("stack", "s", "beam-threshold", "cube-pruning-pop-limit", "threads", "verbose", "v")
_TOKENS_COMMENT = "# tokens: phrasewright"


class Feature(NamedTuple):
    """The weights and the arguments of one Moses feature function."""

    weights: list[float]
    arguments: dict[str, str]


class Config(NamedTuple):
    """The supported settings of a moses.ini."""

    features: dict[str, Feature]  # by Moses's name for their type
    distortion_limit: int
    has_phrasewright_tokens: bool = False  # written by Phrasewright, so not tokenised by Moses's scripts
    ignored_sections: tuple[str, ...] = ()  # sections that configure the Moses decoder's search


def read_config(path: Path) -> Config:
    """Return the settings of the moses.ini at `path`. Raise InputError for an unsupported setting."""
    lines = read_lines(path)
    declared: dict[str, tuple[str, dict[str, str]]] = {}
    weights: dict[str, list[float]] = {}
    distortion_limit, ignored_sections = None, []
    for location, section, line in _iter_settings(path, lines):
        try:
            if section == "feature":
                feature_type, arguments = _parse_feature(
                    location, line, [feature_type for feature_type, _ in declared.values()]
                )
                declared[arguments.pop("name", f"{feature_type}0")] = feature_type, arguments
            elif section == "weight":
                name, _, values = line.partition("=")
                weights[name.strip()] = [float(value) for value in values.split()]
            elif section == "distortion-limit":
                distortion_limit = int(line)
            elif section in _SEARCH_SECTIONS:
                ignored_sections.append(section)
            elif " ".join(line.split()) not in _FIXED_SECTIONS.get(section, []):
                raise InputError(f"{location}: the setting [{section}] {line} is not supported. Remove it.")
        except ValueError:
            raise InputError(f"{location}: {line!r} is not valid in [{section}]. Correct it.") from None
    features = {
        feature_type: Feature(_get_weights(path, name, feature_type, weights), arguments)
        for name, (feature_type, arguments) in declared.items()
    }
    for feature_type in _REQUIRED:
        if feature_type not in features:
            raise InputError(
                f"{path} has no {feature_type} in [feature]. Give the moses.ini of a phrase-based model."
            )
    if distortion_limit is None or distortion_limit < 0:
        raise InputError(
            f"{path}: unlimited reordering is not supported. Set [distortion-limit], usually to 6."
        )
    check_range(f"{path}: [distortion-limit]", distortion_limit, 0, 30)
    return Config(features, distortion_limit, _TOKENS_COMMENT in lines, tuple(ignored_sections))


def _iter_settings(path: Path, lines: list[str]) -> Iterator[tuple[str, str, str]]:
    section = ""
    for line_number, raw_line in enumerate(lines, start=1):
        line = raw_line.partition("#")[0].strip()
        if line.startswith("[") and line.endswith("]"):
            section = line[1:-1].lower()
        elif line:
            yield f"{path}, line {line_number}", section, line


def _parse_feature(location: str, line: str, previous_types: list[str]) -> tuple[str, dict[str, str]]:
    feature_type, *fields = line.split()
    if feature_type not in _FEATURES:
        raise InputError(
            f"{location}: the feature {feature_type} is not supported. These are: {', '.join(_FEATURES)}."
        )
    if feature_type in previous_types:
        raise InputError(f"{location}: a second {feature_type} is not supported. Keep one.")
    arguments = dict(field.split("=", 1) for field in fields)
    allowed = _FEATURES[feature_type][1] | {"name": _ANY, "tuneable": _ANY}
    for key, value in arguments.items():
        if key not in allowed or (allowed[key] and value not in allowed[key]):
            error_hint = f"Use {' or '.join(allowed[key])}" if key in allowed else "Remove it"
            raise InputError(f"{location}: {feature_type} with {key}={value} is not supported. {error_hint}.")
    for key in {"path", "type"} & allowed.keys() - arguments.keys():
        raise InputError(f"{location}: {feature_type} has no {key}=. Add it.")
    check_range(f"{location}: table-limit", int(arguments.get("table-limit", 0)), 0, 1000)
    return feature_type, arguments


def _get_weights(path: Path, name: str, feature_type: str, weights: dict[str, list[float]]) -> list[float]:
    values = weights.get(name, [1.0] if feature_type == "UnknownWordPenalty" else [])
    if len(values) != _FEATURES[feature_type][0] or not all(map(math.isfinite, values)):
        raise InputError(
            f"{path}: {name} needs {_FEATURES[feature_type][0]} numbers in [weight], "
            f"and has {values}. Correct it."
        )
    return values


def format_config(config: Config) -> str:
    """Return `config` as the text of a moses.ini."""
    lines = [_TOKENS_COMMENT] if config.has_phrasewright_tokens else []
    lines += [
        "[input-factors]",
        "0",
        "",
        "[mapping]",
        "0 T 0",
        "",
        "[distortion-limit]",
        str(config.distortion_limit),
        "",
        "[feature]",
    ]
    for feature_type, feature in config.features.items():
        fixed = {key: values[0] for key, values in _FEATURES[feature_type][1].items() if len(values) == 1}
        lines.append(
            " ".join(
                [
                    feature_type,
                    f"name={feature_type}0",
                    *(f"{key}={value}" for key, value in (fixed | feature.arguments).items()),
                ]
            )
        )
    lines += ["", "[weight]"]
    lines += [
        f"{feature_type}0= {' '.join(f'{weight:.9g}' for weight in feature.weights)}"
        for feature_type, feature in config.features.items()
    ]
    return "\n".join(lines) + "\n"
