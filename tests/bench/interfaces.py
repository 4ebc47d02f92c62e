"""Every command through the command line, C, Python, GJS and the window, and the report in a browser.

Times are CPU times with AVX2, of the whole program and what it starts. The window's are from the click."""

import argparse
import hashlib
import os
import resource
import shutil
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from frame import CACHE, PROGRAM, ROOT, Command, built, hardware, measure, scratch, simd_levels
from matching import colmap_program
from photo_sets import generated_scene
from video import MOVES, cached
from window import run_window

sys.path.append(str(ROOT / "tests"))
from support.browser import start_browser  # noqa: E402
from support.pan_video import encode, plan, render  # noqa: E402

HERE = Path(__file__).parent
DRIVERS: dict[str, Command] = {
    "C": [ROOT / "build/tests/bench/interface-driver"],
    "Python": [sys.executable, HERE / "interface_driver.py"],
    "GJS": ["gjs", HERE / "interface-driver.js"],
}
COLUMNS = ("Command line", *DRIVERS, "Window")
# Options that the command line takes as operands, in its order, and those that it calls --output.
OPERANDS = ("inputs", "index", "transform", "vectors")
OUTPUTS = ("match-database", "parts-folder", "scene")
VECTOR_ACTIONS = ("build", "search", "convert", "fit", "transform")
# A job is repeated until it has taken this long, and its best time counts.
LEAST_SECONDS = 0.2
MOST_ROUNDS = 3
NEXT_FRAME = "requestAnimationFrame(() => requestAnimationFrame(arguments[0]))"
# Stands in a job's options for a path in the folder of each run.
OUT = Path("output")

Options = dict[str, str | int | Path]


@dataclass(frozen=True)
class Job:
    name: str
    action: str
    options: Options
    # What an earlier job has kept, from which this one starts; or None for a cold start.
    start: Path | None = None
    # Where the command line's project and output are kept.
    keep: Path | None = None
    # The goal that does it in the window.
    goal: str | None = None
    interfaces: tuple[str, ...] = COLUMNS[:-1]
    # What is taken from the start's output, or put there. By default the output is new.
    prepare: Callable[[Path], object] | None = None


def link_photos(files: list[Path], folder: Path) -> Path:
    folder.mkdir()
    for file in files:
        (folder / file.name).symlink_to(file)
    return folder


def stored_jobs(photos: Path, start: Path, folder: Path) -> Iterator[Job]:
    def pairs(name: str, goal: str | None = None, **options: str | Path) -> Job:
        return Job(name, "pairs", {**listed, **options}, start, goal=goal)

    listed: Options = {"inputs": photos, "output": OUT, "format": "colmap"}
    yield pairs("Pairs, rerun", "Pairs")
    yield pairs("The same as JSON, with the verdict", format="json")
    yield pairs("The same as GeoJSON", format="geojson")
    yield pairs("The same with the report", report=folder / "report.html")
    yield Job("Select", "select", {"inputs": photos, "output": OUT}, start, goal="Selection")
    yield Job("Select, `--count 10`", "select", {"inputs": photos, "output": OUT, "count": 10}, start)
    yield Job("Split", "split", {"inputs": photos, "parts-folder": OUT, "size": 50}, start, goal="Parts")
    queries = link_photos(sorted(photos.iterdir())[:10], folder / "queries")
    yield Job("Query 10 photos", "query", {**listed, "inputs": queries, "format": "ranked"}, start)
    yield Job("Match them to 5 photos each", "query", {"inputs": queries, "output": OUT, "k": 5}, start,
              interfaces=(*DRIVERS,))
    yield Job("Status", "status", {}, start)
    yield Job("Check", "check", {}, start)


def photo_jobs(count: int, folder: Path) -> Iterator[Job]:
    photos = generated_scene("-n", str(count), "--seed", "11") / "images"
    most = link_photos(sorted(photos.iterdir())[: count * 9 // 10], folder / "most")
    matched, shrunk, compacted = (folder / name for name in ("matched", "shrunk", "compacted"))
    listed: Options = {"inputs": photos, "output": OUT, "format": "colmap"}
    database: Options = {"inputs": photos, "match-database": OUT}

    yield Job("Pairs", "pairs", listed, goal="Pairs")
    yield Job("Pairs by `orb-lsh`", "pairs", {**listed, "method": "orb-lsh"})
    yield Job("Match", "match", database, keep=matched, goal="Matches")
    yield Job("Match, rerun", "match", database, matched, goal="Matches", prepare=Path.exists)
    yield Job("Match, rerun with `--hloc`", "match", {"inputs": photos, "hloc": OUT}, matched)
    yield Job("Read all keypoints and matches", "pairs", {"inputs": photos, "output": OUT}, matched,
              interfaces=(*DRIVERS,))
    yield from stored_jobs(photos, matched, folder)
    yield Job("Remove a tenth", "pairs", {**listed, "inputs": most}, matched, keep=shrunk)
    yield Job("Compact", "compact", {}, shrunk, keep=compacted)
    yield Job("Add a tenth", "pairs", listed, compacted)


def extract_with_colmap(photos: Path) -> Path:
    database = CACHE / "databases" / f"{photos.parent.name}.db"
    if not database.exists():
        with scratch() as folder:
            measure([colmap_program(), "feature_extractor", f"--database_path={folder}/new.db",
                     f"--image_path={photos}", "--FeatureExtraction.use_gpu=0",
                     "--SiftExtraction.first_octave=0"])
            database.parent.mkdir(exist_ok=True)
            (folder / "new.db").rename(database)
    return database


def model_jobs(side: int, folder: Path) -> Iterator[Job]:
    photos = generated_scene("-n", "8", "--seed", "12", "--size", f"{side}x{side * 3 // 4}") / "images"
    database, mapped = extract_with_colmap(photos), folder / "mapped"
    scene: Options = {"inputs": photos, "scene": OUT, "colmap": colmap_program()}

    yield Job("Match", "match", {"inputs": photos, "match-database": OUT})
    yield Job("Match, `--detail full`", "match", {"inputs": photos, "match-database": OUT, "detail": "full"},
              goal="Matches")
    yield Job("Match COLMAP's features", "match", {"inputs": OUT, "match-database": OUT},
              prepare=lambda output: shutil.copy(database, output))
    # The mapper is not repeatable, so only what follows it can be compared.
    yield Job("Reconstruct", "reconstruct", scene, keep=mapped, interfaces=("Command line",))
    yield Job("Its part after the mapper", "reconstruct", scene, mapped, goal="Model",
              prepare=lambda output: shutil.rmtree(output / "images"))


def video_jobs(height: int, folder: Path) -> Iterator[Job]:
    size = height * 16 // 9, height
    video = cached(f"pan-{height}p.mp4", lambda path: encode(render(plan(MOVES, 0.4), size), path))
    frames: Options = {"inputs": video, "frames": OUT, "output": "/dev/null"}

    yield Job("Select", "select", frames, goal="Selection")
    yield Job("Select, `--count 20`", "select", {**frames, "count": 20}, goal="Selection")


def vector_jobs(count: int, folder: Path) -> Iterator[Job]:
    random = np.random.default_rng(1)
    centres = random.standard_normal((count // 100, 128), "float32") / np.sqrt(np.arange(1, 129, dtype="f4"))
    base, queries, head = folder / "base.npy", folder / "queries.npy", folder / "head"
    for path, rows in (base, count), (queries, count // 100):
        np.save(path, random.choice(centres, rows) + random.standard_normal((rows, 128), "float32") / 10)

    array = OUT.with_suffix(".npy")
    for kind in "exact", "ivfpq":
        index = folder / kind / OUT
        options: Options = {"vectors": base, "type": kind, "output": OUT}
        yield Job(f"Build `{kind}`", "build", options, keep=index.parent)
        yield Job(f"Search `{kind}`", "search", {"index": index, "vectors": queries, "output": array})
    yield Job("Convert `ivfpq` for FAISS", "convert", {"index": index, "format": "faiss", "output": OUT})
    yield Job("Fit a transform", "fit", {"vectors": base, "output": OUT}, keep=head)
    yield Job("Transform", "transform", {"transform": head / OUT, "vectors": base, "output": array})


def run_program(interface: str, job: Job, options: Options, folder: Path) -> float:
    settings = [f"{name}={value}" for name, value in options.items()]
    if interface == "Window":
        return run_window(str(job.goal), folder, *settings)[1][0].cpu_seconds
    command = [*DRIVERS.get(interface, ()), job.action, *settings]
    if interface == "Command line":
        flags = {"output" if name in OUTPUTS else name: value for name, value in options.items()}
        command = [PROGRAM, *["vectors"] * (job.action in VECTOR_ACTIONS), job.action]
        command += [str(flags.pop(name)) for name in OPERANDS if name in flags]
        command += [f"-k{value}" if name == "k" else f"--{name}={value}" for name, value in flags.items()]
    # To the microsecond, where GNU time tells hundredths of a second.
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    measure(command, {"XDG_STATE_HOME": str(folder)})
    return float(sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before)


def digest_outputs(folder: Path, has_headers: bool) -> dict[str, bytes]:
    """The command line's arrays have a header. Hidden files hold the work, and not its results."""
    digests = {}
    for path in folder.glob(f"{OUT}*"):
        for file in filter(Path.is_file, [path, *path.rglob("*")]):
            name = str(file.relative_to(folder))
            if "/." not in name:
                start = 128 if has_headers and file.suffix == ".npy" else 0
                digests[name] = hashlib.sha1(memoryview(file.read_bytes())[start:]).digest()
    return digests


def copy_unless_asset(source: str, target: str) -> None:
    if "/assets/" in source:
        os.link(source, target)
    else:
        shutil.copy2(source, target)


def run_once(interface: str, job: Job) -> tuple[float, dict[str, bytes]]:
    with scratch() as folder:
        options: Options = {} if job.action in VECTOR_ACTIONS else {"project": folder / "project"}
        options |= {name: folder / it if isinstance(it, Path) else it for name, it in job.options.items()}
        for name in ["project", *[str(OUT)] * bool(job.prepare)] if job.start else []:
            source = Path(str(job.start), name)
            if source.is_dir():
                shutil.copytree(source, folder / name, copy_function=copy_unless_asset)
            else:
                shutil.copy(source, folder)
        if job.prepare:
            job.prepare(folder / OUT)
        seconds = run_program(interface, job, options, folder)
        written = digest_outputs(folder, interface == "Command line")
        if job.keep and not job.keep.exists():
            shutil.copytree(folder, job.keep, copy_function=os.link)
    return seconds, written


def time_job(job: Job, columns: list[str]) -> dict[str, float]:
    seconds, expected = {}, None
    for interface in columns:
        times: list[float] = []
        is_window = interface == "Window" and job.goal is not None
        while (is_window or interface in job.interfaces) and sum(times) < LEAST_SECONDS:
            taken, written = run_once(interface, job)
            times.append(taken)
            seconds[interface], expected = min(times), written if expected is None else expected
            # The window only shows its pairs.
            if written != expected and not (is_window and job.goal == "Pairs"):
                sys.exit(f"{job.name}: {interface} wrote something else than {next(iter(seconds))}")
            if is_window or len(times) == MOST_ROUNDS:
                break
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


def print_table(title: str, jobs: Iterator[Job], folder: Path, arguments: argparse.Namespace) -> None:
    columns = arguments.through
    print(f"\n| {title}, CPU ms | {' | '.join(columns)} |\n|{'---|' * (1 + len(columns))}")
    for job in jobs:
        if not arguments.only or job.action in arguments.only:
            seconds = time_job(job, columns)
            cells = (f"{1000 * seconds[name]:,.0f}" if name in seconds else "" for name in columns)
            print(f"| {job.name} | {' | '.join(cells)} |", flush=True)
        if job.keep and not job.keep.exists():
            run_once("Command line", job)
    if (folder / "report.html").exists():
        print("\n" + time_report(folder / "report.html"))


# By option: the title of a size, its jobs, and the usual sizes.
TABLES = {
    "photos": ("{:,} photos", photo_jobs, [20, 150]),
    "sides": ("8 photos {:,} pixels wide", model_jobs, [640, 2400]),
    "heights": ("300 frames of {}p", video_jobs, [360, 1080]),
    "vectors": ("{:,} vectors", vector_jobs, [10_000, 300_000]),
}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    for option, (_, _, sizes) in TABLES.items():
        parser.add_argument(f"--{option}", type=int, nargs="*", default=sizes)
    parser.add_argument("--kept", type=Path, help="also a folder that `./dev bench scale --keep` left")
    parser.add_argument("--only", nargs="*", default=[], metavar="COMMAND", help="such as pairs or search")
    parser.add_argument("--through", nargs="+", choices=COLUMNS, default=COLUMNS)
    arguments = parser.parse_args()

    built("tests/bench/interface-driver")
    usual = "avx2" if "avx2" in simd_levels() else simd_levels()[-1]
    level = os.environ.setdefault("VISUAL_INDEX_SIMD", usual)
    print(f"On {hardware()}, using {level}")
    for option, (title, jobs, _) in TABLES.items():
        for size in getattr(arguments, option):
            with scratch() as folder:
                print_table(title.format(size), jobs(size, folder), folder, arguments)
    if kept := arguments.kept:
        with scratch() as folder:
            print_table(kept.name, stored_jobs(kept.absolute() / "photos", kept, folder), folder, arguments)
    return 0


if __name__ == "__main__":
    sys.exit(main())
