"""Every feature through the command line, C, Python, GJS and the window, and the report in a browser.

The command line's times include its start. The others are taken inside the program."""

import argparse
import os
import shutil
import sys
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import median

import numpy as np
from frame import PROGRAM, ROOT, Command, built, hardware, measure, scratch
from photo_sets import generated_scene
from window import run_window

sys.path.append(str(ROOT / "tests"))
from support.browser import start_browser  # noqa: E402

HERE = Path(__file__).parent
COLUMNS = ("Command line", "C", "Python", "GJS", "Window")
# Options that the command line takes as operands, in its order.
OPERANDS = ("inputs", "index", "transform", "vectors")
# A job is repeated until it has taken this long, and its median counts.
LEAST_SECONDS = 0.3
MOST_ROUNDS = 5
NEXT_FRAME = "requestAnimationFrame(() => requestAnimationFrame(arguments[0]))"


@dataclass(frozen=True)
class Job:
    name: str
    action: str
    options: dict[str, str | Path]
    # For a job on photos, the project that it starts from. One that does not exist is a cold start.
    project: Path | None = None
    output: str | None = "output"
    # Where the command line's project or output is moved, for the jobs after it.
    keep: Path | None = None
    window: tuple[str, Path] | None = None


def link_photos(files: list[Path], folder: Path) -> Path:
    folder.mkdir()
    for file in files:
        (folder / file.name).symlink_to(file)
    return folder


def copy_project(source: Path, target: Path) -> None:
    """Assets never change, so they are linked."""
    shutil.copytree(source, target, ignore=shutil.ignore_patterns("assets"))
    shutil.copytree(source / "assets", target / "assets", copy_function=os.link)


def stored_jobs(photos: Path, project: Path, folder: Path) -> Iterator[Job]:
    def pairs(name: str, **options: str | Path) -> Job:
        return Job(name, "pairs", {"inputs": photos, "format": "colmap", **options}, project)

    yield Job("Rerun", "pairs", {"inputs": photos, "format": "colmap"}, project, window=("project", project))
    yield pairs("Rerun, as JSON", format="json")
    yield pairs("Rerun, with the report", report=folder / "report.html")
    queries = link_photos(sorted(photos.iterdir())[:20], folder / "queries")
    yield Job("Query 20 photos", "query", {"inputs": queries, "format": "ranked"}, project)
    yield Job("Status", "status", {}, project, output=None)
    yield Job("Check", "check", {}, project, output=None)


def photo_jobs(count: int, folder: Path) -> Iterator[Job]:
    photos = generated_scene("-n", str(count), "--seed", "11") / "images"
    most = link_photos(sorted(photos.iterdir())[: count * 9 // 10], folder / "most")
    cold, whole, shrunk, compacted = (folder / name for name in ("cold", "whole", "shrunk", "compacted"))
    of_all: dict[str, str | Path] = {"inputs": photos, "format": "colmap"}

    yield Job("Pairs, cold", "pairs", of_all, cold, keep=whole, window=("folder", photos))
    yield from stored_jobs(photos, whole, folder)
    yield Job("Remove a tenth", "pairs", {**of_all, "inputs": most}, whole, keep=shrunk)
    yield Job("Compact", "compact", {}, shrunk, output=None, keep=compacted)
    yield Job("Add a tenth", "pairs", of_all, compacted)
    yield Job("Pairs by `orb-lsh`, cold", "pairs", {**of_all, "method": "orb-lsh"}, cold)


def vector_jobs(count: int, folder: Path) -> Iterator[Job]:
    random = np.random.default_rng(1)
    centres = random.standard_normal((count // 100, 128), "float32") / np.sqrt(np.arange(1, 129, dtype="f4"))
    base, queries, head = folder / "base.npy", folder / "queries.npy", folder / "head"
    for path, rows in (base, count), (queries, count // 100):
        np.save(path, random.choice(centres, rows) + random.standard_normal((rows, 128), "float32") / 10)

    for kind in "exact", "ivfpq":
        index = folder / kind
        yield Job(f"Build `{kind}`", "build", {"vectors": base, "type": kind}, keep=index)
        yield Job(f"Search `{kind}`", "search", {"index": index, "vectors": queries}, output="ids.npy")
    yield Job("Convert `ivfpq` for FAISS", "convert", {"index": index, "format": "faiss"})
    yield Job("Fit a transform", "fit", {"vectors": base}, keep=head)
    yield Job("Transform", "transform", {"transform": head, "vectors": base}, output="rows.npy")


def command_for(interface: str, job: Job, options: dict[str, str | Path]) -> Command:
    if interface == "Command line":
        flags = [f"--{name}={value}" for name, value in options.items() if name not in OPERANDS]
        operands = [options[name] for name in OPERANDS if name in options]
        return [PROGRAM, *([] if job.project else ["vectors"]), job.action, *operands, *flags]
    drivers: dict[str, Command] = {
        "C": [ROOT / "build/tests/bench/interface-driver"],
        "Python": [sys.executable, HERE / "interface_driver.py"],
        "GJS": ["gjs", HERE / "interface-driver.js"],
    }
    return [*drivers[interface], job.action, *(f"{name}={value}" for name, value in options.items())]


def run_once(interface: str, job: Job) -> tuple[float, bytes]:
    with scratch() as folder:
        options, project, output = dict(job.options), folder / "project", folder / (job.output or "none")
        if job.project:
            options["project"] = project
            if job.project.exists():
                copy_project(job.project, project)
        if job.output:
            options["output"] = output
        run = measure(command_for(interface, job, options), {"XDG_STATE_HOME": str(folder)})
        written = output.read_bytes() if job.output else b""
        if job.keep and not job.keep.exists():
            (project if job.project else output).rename(job.keep)
    return run.seconds if interface == "Command line" else float(run.out), written


def time_job(job: Job) -> dict[str, float]:
    seconds, expected = {}, None
    for interface in COLUMNS[:-1]:
        times: list[float] = []
        while sum(times) < LEAST_SECONDS and len(times) < MOST_ROUNDS:
            taken, written = run_once(interface, job)
            times.append(taken)
        expected = written if expected is None else expected
        # The command line's arrays have a header.
        if not expected.endswith(written) or len(expected) - len(written) > 128:
            sys.exit(f"{job.name}: {interface} wrote something else than the command line")
        seconds[interface] = median(times)
    if job.window:
        with scratch() as folder:
            seconds["Window"] = run_window(*job.window, folder)[1][0].seconds
    return seconds


def time_report(report: Path) -> str:
    with start_browser() as browser:
        start = time.perf_counter()
        browser.get(report.as_uri())
        browser.execute_async_script(NEXT_FRAME)
        opening, turns = time.perf_counter() - start, []
        for tab in browser.find_elements("css selector", "nav > button"):
            start = time.perf_counter()
            browser.execute_async_script(f"arguments[0].click(); {NEXT_FRAME.replace('[0]', '[1]')}", tab)
            turns.append(time.perf_counter() - start)
    size = report.stat().st_size / 1e6
    return f"The report has {size:.1f} MB, opens in {opening:.2f} s, and turns a tab in {max(turns):.2f} s."


def print_table(title: str, jobs: Iterator[Job], folder: Path, only: list[str]) -> None:
    print(f"\n| {title}, ms | {' | '.join(COLUMNS)} |\n|{'---|' * (1 + len(COLUMNS))}")
    for job in jobs:
        if not only or job.action in only:
            seconds = time_job(job)
            cells = (f"{1000 * seconds[name]:,.0f}" if name in seconds else "" for name in COLUMNS)
            print(f"| {job.name} | {' | '.join(cells)} |", flush=True)
        elif job.keep:
            run_once("Command line", job)
    if (folder / "report.html").exists():
        print("\n" + time_report(folder / "report.html"))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--photos", type=int, nargs="*", default=[40, 1000])
    parser.add_argument("--vectors", type=int, nargs="*", default=[10_000, 300_000])
    parser.add_argument("--kept", type=Path, help="also a folder that `./dev bench scale --keep` left")
    parser.add_argument("--only", nargs="*", default=[], metavar="COMMAND", help="such as pairs or search")
    options = parser.parse_args()

    built("tests/bench/interface-driver")
    print(f"On {hardware()}, using {os.environ.get('VISUAL_INDEX_SIMD', 'its best instructions')}")
    for unit, jobs in ("photos", photo_jobs), ("vectors", vector_jobs):
        for count in getattr(options, unit):
            with scratch() as folder:
                print_table(f"{count:,} {unit}", jobs(count, folder), folder, options.only)
    if options.kept:
        with scratch() as folder:
            kept = stored_jobs(options.kept / "photos", options.kept / "project", folder)
            print_table(options.kept.name, kept, folder, options.only)
    return 0


if __name__ == "__main__":
    sys.exit(main())
