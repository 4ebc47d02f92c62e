"""Runs each parser's target under libFuzzer, with ASan and UBSan. A finding stays in the cache folder.

To replay one: FUZZ_TARGET=NAME build-fuzz/tests/fuzz/fuzzer FILE
"""

import argparse
import math
import os
import re
import shlex
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from frame import CACHE, ROOT, Table, measure

BUILD = ROOT / "build-fuzz"
FUZZER = BUILD / "tests/fuzz/fuzzer"
UNINSTRUMENTED = ROOT / "tests/fuzz/uninstrumented.txt"
FLAGS = [
    "-g1",
    "-fsanitize=fuzzer-no-link",
    "-fno-sanitize-recover=all",
    # It takes the end of an empty GArray, NULL plus 0, for a fault.
    "-fno-sanitize=pointer-overflow",
    f"-fsanitize-ignorelist={UNINSTRUMENTED}",
    f"-fsanitize-coverage-ignorelist={UNINSTRUMENTED}",
]
OPTIONS = [
    "-Db_sanitize=address,undefined",
    "-Db_lundef=false",
    "-Dbuildtype=plain",
    "-Doptimization=1",
    "-Dauto_features=disabled",
    f"-Dc_args={shlex.join(FLAGS)}",
]
# No input is longer than a few seeds, so none has a reason to take this much.
# The timeout goes by the clock, and allows for a busy machine.
LIMITS = ["-timeout=300", "-malloc_limit_mb=1100", "-rss_limit_mb=2500"]


@dataclass(frozen=True)
class Outcome:
    inputs: int
    edges: int
    cpu_seconds: float
    finding: str | None


def build() -> None:
    if not (BUILD / "build.ninja").exists():
        measure(["meson", "setup", BUILD, ROOT, *OPTIONS], {"CC": "clang"})
    measure(["ninja", "-C", BUILD, FUZZER.relative_to(BUILD)])


def last_number(pattern: str, log: str) -> int:
    return int([0, *re.findall(pattern, log)][-1])


def run_once(target: str, seconds: int) -> Outcome:
    """The corpus is kept, so that each run goes on from the last."""
    folder = CACHE / "fuzz" / target
    corpus, log = folder / "corpus", folder / "log.txt"
    corpus.mkdir(parents=True, exist_ok=True)
    flags = [f"-max_total_time={seconds}", f"-artifact_prefix={folder}/", "-print_final_stats=1", *LIMITS]
    # Some targets write a file for each input, which is much faster in memory.
    memory = "/dev/shm" if Path("/dev/shm").is_dir() else None
    with log.open("w") as output, tempfile.TemporaryDirectory(dir=memory) as temporary:
        settings = {"FUZZ_TARGET": target, "FUZZ_SEEDS": str(corpus)}
        settings |= {"TMPDIR": temporary, "G_SLICE": "always-malloc"}
        process = subprocess.Popen([str(FUZZER), *flags, corpus], env=os.environ | settings, stderr=output)
        _, status, usage = os.wait4(process.pid, 0)
    text = log.read_text(errors="replace")
    return Outcome(
        inputs=last_number(r"number_of_executed_units: (\d+)", text),
        edges=last_number(r" cov: (\d+)", text),
        cpu_seconds=usage.ru_utime + usage.ru_stime,
        finding=str(log) if status != 0 else None,
    )


def fuzz(target: str, cpu_seconds: int) -> Outcome:
    """libFuzzer goes by the clock, so on a busy machine it takes several runs to spend that much."""
    total = Outcome(0, 0, 0, None)
    while total.cpu_seconds < cpu_seconds and total.finding is None:
        run = run_once(target, max(10, math.ceil(cpu_seconds - total.cpu_seconds)))
        spent = total.cpu_seconds + run.cpu_seconds
        total = Outcome(total.inputs + run.inputs, run.edges, spent, run.finding)
    return total


def main() -> int:
    parser = argparse.ArgumentParser(prog="./dev bench fuzz", description=__doc__)
    parser.add_argument("targets", nargs="*", help="default: all")
    parser.add_argument("--seconds", type=int, default=600, help="of CPU, for each target")
    parser.add_argument("--jobs", type=int, default=len(os.sched_getaffinity(0)))
    arguments = parser.parse_args()

    build()
    known = sorted(measure([FUZZER]).out.split())
    if not set(arguments.targets) <= set(known):
        parser.error(f"choose from {' '.join(known)}")
    targets = arguments.targets or known
    table = Table("Findings of libFuzzer")
    with ThreadPoolExecutor(arguments.jobs) as pool:
        for target, run in zip(targets, pool.map(lambda name: fuzz(name, arguments.seconds), targets)):
            figure = f"{target}: {run.cpu_seconds:.0f} s of CPU, {run.inputs:,} inputs, {run.edges} edges"
            table.check(figure, run.finding or "none", "none", run.finding is None)
    return table.exit_status()


if __name__ == "__main__":
    sys.exit(main())
