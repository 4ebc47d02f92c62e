"""How long pause and cancel take to act, in every phase of every kind of task."""

import argparse
import shutil
import sys
import time
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import gi
import numpy as np
from frame import CACHE, Table, measure, scratch, shared
from photo_sets import generated_scene

gi.require_versions({"TaskGraph": "1", "VisualIndex": "1"})
from gi.repository import GLib, TaskGraph, VisualIndex  # noqa: E402

JOBS = ("photos", "full-size", "forms", "orb", "colmap", "vectors")
# A stopped step may start again, so the wait before each request grows until the work has moved.
FIRST_WAIT = 0.005
GROWTH = 1.5


def scene(count: int) -> Path:
    return generated_scene("-n", str(count)) / "images"


def photo_graph(photos: Path, folder: Path, **options: object) -> Any:
    options = {"inputs": photos, "project": folder / "project", "output": folder / "pairs.txt", **options}
    return VisualIndex.build_graph(VisualIndex.Options(**options), VisualIndex.Stage.EXPORT)


def vector_graphs(folder: Path, count: int) -> Iterator[Any]:
    def graph(action: str, **options: object) -> Any:
        paths = {name: folder / value for name, value in options.items() if isinstance(value, Path)}
        settings = VisualIndex.VectorOptions(**{**options, **paths})
        return VisualIndex.build_vector_graph(getattr(VisualIndex.VectorAction, action), settings)

    base, queries, matches, index = Path("base.npy"), Path("queries.npy"), Path("matches.npy"), Path("index")
    vectors = np.random.default_rng(1).standard_normal((count, 128), "float32")
    np.save(folder / base, vectors)
    np.save(folder / queries, vectors[:1000])
    np.save(folder / matches, vectors[:1000] + vectors[-1000:] / 4)
    for kind in ("exact", "ivfpq"):
        yield graph("BUILD", vectors=base, type=kind, output=index)
        yield graph("SEARCH", vectors=queries, index=index, output=Path("ids.ivecs"))
        yield graph("CONVERT", index=index, format="faiss", output=Path("index.faiss"))
    yield graph("FIT", vectors=queries, matches=matches, output=Path("head"))
    yield graph("FIT", vectors=base, output=Path("head"))
    yield graph("TRANSFORM", vectors=base, transform=Path("head"), output=Path("out.npy"))


def graphs(job: str, folder: Path, options: argparse.Namespace) -> Iterator[Any]:
    if job == "photos":
        yield photo_graph(scene(options.photos), folder, report=folder / "report.html")
        for name in ("check", "compact"):
            upkeep = TaskGraph.Graph()
            upkeep.add(name, TaskGraph.create_task(f"visual_index.{name}", project=folder / "project"))
            yield upkeep
    elif job in ("full-size", "forms"):
        yield photo_graph(shared(f"data/{job}"), folder)
    elif job == "orb":
        yield photo_graph(scene(options.photos), folder, method="orb-lsh")
    elif job == "colmap":
        database = CACHE / "scene-8.db"
        if not database.exists():
            paths = ["--database_path", str(database), "--image_path", str(scene(8))]
            measure(["colmap", "feature_extractor", *paths, "--SiftExtraction.use_gpu", "0"])
        copy = Path(shutil.copy(database, folder))
        yield photo_graph(copy, folder, database=copy, k=1)
    else:
        yield from vector_graphs(folder, options.vectors)


def interrupt_throughout(graph: Any, latencies: dict[str, list[float]]) -> None:
    """Pauses and cancels by turns. Each latency is filed under the task and its last phase."""
    context, scheduler = GLib.MainContext.default(), TaskGraph.Scheduler()
    place, wait, pauses = None, FIRST_WAIT, False
    while graph.get_state() != TaskGraph.State.COMPLETED:
        if not graph.is_in_run():
            scheduler.run_async(graph, None, None)
        graph.request(TaskGraph.Action.RESUME)
        time.sleep(wait)

        running = [node for node in graph if node.get_state() == TaskGraph.State.RUNNING]
        start, pauses = time.perf_counter(), not pauses
        graph.request(TaskGraph.Action.PAUSE if pauses else TaskGraph.Action.CANCEL)
        while graph.is_in_run() and graph.get_state() != TaskGraph.State.PAUSED:
            context.iteration(True)
        for node in running:
            latencies[f"{node.get_kind()}, {node.dup_phase() or 'start'}"].append(time.perf_counter() - start)
        for node in graph:
            if error := node.dup_error():
                sys.exit(f"{node.get_id()} failed: {error.message}")

        now = [(node.dup_phase(), node.get_done()) for node in graph]
        place, wait = now, wait * GROWTH if now == place else max(wait / GROWTH**3, FIRST_WAIT)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("jobs", nargs="*", default=JOBS, metavar="JOB", help=f"default: {' '.join(JOBS)}")
    parser.add_argument("--photos", type=int, default=1000)
    parser.add_argument("--vectors", type=int, default=1_000_000)
    options = parser.parse_args()

    table = Table("The longest wait for a pause or a cancellation, ms")
    for job in options.jobs:
        latencies: dict[str, list[float]] = defaultdict(list)
        with scratch() as folder:
            for graph in graphs(job, folder, options):
                interrupt_throughout(graph, latencies)
        for name, times in latencies.items():
            figure = f"{job}: {name.removeprefix('visual_index.')}, {len(times)} times"
            table.add(figure, round(1000 * max(times)), at_most=200)
    return table.exit_status()


if __name__ == "__main__":
    sys.exit(main())
