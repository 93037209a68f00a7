"""Fuzzes one parser of tests/faults/parsers.py: `python -m tools.fuzz PARSER FOLDER [SECONDS]`. Needs atheris.

It goes on after a finding, and keeps the first input of each kind in FOLDER/PARSER. Turn each into a test.
"""

import json
import re
import struct
import sys
import traceback
import warnings
from importlib import import_module
from math import inf, nan
from pathlib import Path
from random import Random
from typing import Any

atheris = import_module("atheris")
with atheris.instrument_imports(include=["facecap_addon"]):
    parsers = import_module("tests.faults.parsers")
    from facecap_addon.core.errors import FaceCapError

_NUMBERS = [0, -1, 1, 2, 0.5, 1e-9, 1e-40, 1e-320, 9e5, 1e9, 1e29, 3e38, 1e300, nan, inf, -inf]
_VALUES: list[Any] = [*_NUMBERS, 10**400, None, True, "", "x", "\ud800", "\0", [], {}, [[]], [0], {"": 0}]
_NUMBER = re.compile(rb"-?\d[\d.]*")


def _with_odd_value(value: Any, random: Random) -> Any:
    """The same JSON, but for one value or key."""
    if not isinstance(value, dict | list) or not value or random.random() < 0.1:
        return random.choice(_VALUES)
    key: Any = random.choice(list(value)) if isinstance(value, dict) else random.randrange(len(value))
    if random.random() < 0.15:
        removed = value.pop(key)
        if isinstance(value, dict) and random.random() < 0.5:
            value[str(random.choice(_VALUES))] = removed
    else:
        value[key] = _with_odd_value(value[key], random)
    return value


def _mutated_part(part: bytes, random: Random) -> bytes:
    try:
        return json.dumps(_with_odd_value(json.loads(part), random)).encode()
    except (ValueError, RecursionError):
        number = random.choice(_NUMBERS)
    if part.isascii() and (places := list(_NUMBER.finditer(part))):
        start, end = random.choice(places).span()
        return part[:start] + repr(number).encode() + part[end:]
    packed = struct.pack(random.choice(["<d", "<f", ">f"] if abs(number) < 1e39 else ["<d"]), number)
    start = 4 * random.randrange(len(part) // 4 + 1)
    return part[:start] + packed + part[start + len(packed) :]


def _mutated(data: bytes, longest: int, seed: int) -> bytes:
    """Flipping bytes mostly breaks the syntax, so half of the changes keep it and swap a value."""
    random = Random(seed)
    if random.random() < 0.5:
        return atheris.Mutate(data, longest)
    parts = data.split(parsers.BREAK)
    index = random.randrange(len(parts))
    lines = parts[index].split(b"\n") if parts[index].startswith(b'{"') else [parts[index]]
    line = random.randrange(len(lines))
    lines[line] = _mutated_part(lines[line], random)
    parts[index] = b"\n".join(lines)
    return parsers.BREAK.join(parts)[:longest]


def main(name: str, output: str, seconds: str = "40") -> None:
    parser, folder = getattr(parsers, name), Path(output) / name
    corpus, scratch = folder / "corpus", folder / "scratch"
    for own in (corpus, scratch):
        own.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(parsers.SEEDS[parser]()):
        (corpus / f"seed{number}").write_bytes(seed)
    seen = set()

    def try_one(data: bytes) -> None:
        try:
            parser(data, scratch)
        except FaceCapError:
            pass
        except Exception as error:
            ours = [at for at in traceback.extract_tb(error.__traceback__) if at.filename.startswith(str(Path.cwd()))]
            kind = f"{type(error).__name__}-{Path(ours[-1].filename).stem}-{ours[-1].lineno}"
            if kind not in seen:
                seen.add(kind)
                (folder / kind).write_bytes(data)
                print(f"Finding: {folder / kind}: {error!r:.200}", flush=True)

    warnings.simplefilter("ignore", RuntimeWarning)
    limits = [f"-max_total_time={seconds}", "-max_len=16384", "-timeout=10", "-rss_limit_mb=2048"]
    atheris.Setup([name, str(corpus), f"-artifact_prefix={folder}/", *limits], try_one, custom_mutator=_mutated)
    atheris.Fuzz()


if __name__ == "__main__":
    main(*sys.argv[1:])
