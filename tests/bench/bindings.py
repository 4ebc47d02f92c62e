"""A job through Python and GJS beside the same job through the command line, start-up aside."""

import argparse
import sys
from collections import defaultdict
from pathlib import Path
from statistics import median

import numpy as np
from frame import PROGRAM, ROOT, Command, Table, measure, scratch, shared

EXAMPLES = ROOT / "introspection/examples"
PYTHON_START = "import gi; gi.require_version('VisualIndex', '1'); from gi.repository import VisualIndex as V"
GJS_START = "imports.gi.versions.VisualIndex = '1'; imports.gi.VisualIndex.get_version()"
PYTHON_VECTORS = """
import numpy, sys
if len(sys.argv) > 1:
    base, index_file, queries, ids = sys.argv[1:]
    index = V.VectorIndex(128, type="ivfpq")
    index.add(numpy.load(base, mmap_mode="r"))
    index.save(index_file)
    numpy.save(ids, index.search(numpy.load(queries), 10)[0])
"""


def time_pairs(photos: Path, times: dict[str, list[float]]) -> None:
    commands: dict[str, tuple[Command, Command]] = {
        "the command line": ([PROGRAM, "pairs", photos], [PROGRAM, "--version"]),
        "Python": ([sys.executable, EXAMPLES / "pairs.py", photos], [sys.executable, "-c", PYTHON_START]),
        "GJS": (["gjs", EXAMPLES / "pairs.js", photos], ["gjs", "-c", GJS_START]),
    }
    outputs = set()
    for name, (command, start_up) in commands.items():
        with scratch() as folder:
            job = measure(command, {"XDG_CACHE_HOME": str(folder), "XDG_STATE_HOME": str(folder)})
        times[name].append(job.seconds - measure(start_up).seconds)
        outputs.add(job.out)
    if len(outputs) != 1:
        sys.exit("The three printed different pairs")


def time_vectors(count: int, times: dict[str, list[float]]) -> None:
    with scratch() as folder:
        base, index, queries, ids = (
            folder / name for name in ("base.npy", "index", "queries.npy", "ids.npy")
        )
        np.save(base, np.random.default_rng(1).standard_normal((count, 128), "float32"))
        np.save(queries, np.random.default_rng(2).standard_normal((count // 20, 128), "float32"))
        env = {"XDG_STATE_HOME": str(folder)}
        build = measure([PROGRAM, "vectors", "build", base, "--type", "ivfpq", "-o", index], env)
        search = measure([PROGRAM, "vectors", "search", index, queries, "-k", 10, "-o", ids], env)
        times["the command line"].append(
            build.seconds + search.seconds - 2 * measure([PROGRAM, "--version"]).seconds
        )

        script = [sys.executable, "-c", PYTHON_START + PYTHON_VECTORS]
        times["Python"].append(
            measure([*script, base, index, queries, ids]).seconds - measure(script).seconds
        )


def report(table: Table, job: str, times: dict[str, list[float]]) -> None:
    ours = median(times.pop("the command line"))
    table.add(f"{job}: the command line, s", ours)
    for name, seconds in times.items():
        table.add(f"{job}: {name} / the command line", median(seconds) / ours, at_most=1.1)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=("pairs", "vectors"))
    parser.add_argument("--set", default="south-building")
    parser.add_argument("--vectors", type=int, default=200_000)
    parser.add_argument("--rounds", type=int, default=5, help="a time is the median of this many runs")
    options = parser.parse_args()

    table = Table("Scripts beside the command line")
    pairs: dict[str, list[float]] = defaultdict(list)
    vectors: dict[str, list[float]] = defaultdict(list)
    for _ in range(options.rounds):
        if options.only != "vectors":
            time_pairs(shared(f"data/{options.set}/images"), pairs)
        if options.only != "pairs":
            time_vectors(options.vectors, vectors)
    for job, times in ((f"Pairs of {options.set}", pairs), ("Build and search vectors", vectors)):
        if times:
            report(table, job, times)
    return table.exit_status()


if __name__ == "__main__":
    sys.exit(main())
