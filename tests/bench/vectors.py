"""The vector indexes beside FAISS: IVF-PQ's search and build, exact search, and normalized descriptors.

Our side uses AVX2 alone, unless VISUAL_INDEX_SIMD names another level.
"""

import argparse
import json
import os
import signal
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence
from itertools import product
from pathlib import Path

import numpy as np
from colmap_peer import features, making
from frame import (
    CACHE,
    PROGRAM,
    ROOT,
    Command,
    Table,
    built,
    measure,
    peer_python,
    scratch,
    shared,
    simd_levels,
)
from numpy.typing import NDArray

DATA = CACHE / "vectors"
HERE = Path(__file__).parent
PLOT = ROOT / "docs/vector-search.svg"
SETS = {
    "sift": "1,000,000 SIFT, 128 dimensions",
    "kaze": "500,000 KAZE, 64 dimensions",
    "random": "500,000 random, 128 dimensions",
}
# "np" leaves out polysemous training, which only makes FAISS slower here.
FACTORIES = ["IVF1024,PQ16np", "IVF1024,PQ32x4fsr"]
# Our two shapes of a 16-byte code, by their options. The first is the default.
SHAPES = {"Visual Index, 16 x 8 bits": ["--m=16"], "Visual Index, 32 x 4 bits": ["--m=32", "--bits=4"]}
OURS = next(iter(SHAPES))
NPROBES = [1, 2, 3, 4, 6, 8, 12, 16, 24, 32]
# The sides take turns, and each point counts with its best rate.
ROUNDS = 3
MODES = ["batch", "single"]

Figures = dict[str, float]


def prepare() -> None:
    if not DATA.exists():
        with making(DATA) as partial:
            partial.mkdir(exist_ok=True)
            databases = [features("seneca"), features("south-building")]
            measure([peer_python(), HERE / "vector_sets.py", partial, shared("data"), *databases])


def best_of(tries: Sequence[Sequence[Figures]]) -> list[Figures]:
    return [
        {key: (max if key == "rate" else min)(one[key] for one in point) for key in point[0]}
        for point in zip(*tries)
    ]


def run(side: str, mode: str, threads: int, *arguments: str | int | Path) -> list[Figures]:
    """Idle OpenMP and OpenBLAS threads spin against each other. FAISS gets the better of two cures."""
    program = (
        [built("tests/bench/vector-driver")] if side in SHAPES else [peer_python(), HERE / "faiss_peer.py"]
    )
    own_threads = str(1 if mode == "single" else threads)
    cures = [{"OPENBLAS_NUM_THREADS": "1"}]
    if side not in SHAPES and own_threads != "1":
        cures.append(
            {
                "OPENBLAS_NUM_THREADS": own_threads,
                "OPENBLAS_THREAD_TIMEOUT": "4",
                "OMP_WAIT_POLICY": "passive",
            }
        )
    command: Command = [*program, mode, threads, *arguments]
    outputs = [measure(command, {"OMP_NUM_THREADS": own_threads, **cure}).out.splitlines() for cure in cures]
    return best_of([[json.loads(line) for line in lines] for lines in outputs])


def vectors(*arguments: str | int | Path) -> None:
    measure([PROGRAM, "vectors", *arguments])


def questions(name: str) -> list[Path]:
    return [DATA / f"{name}-queries.npy", DATA / f"{name}-nearest.npy"]


def rates_at(recalls: NDArray[np.float64], curve: Sequence[Figures]) -> NDArray[np.float64]:
    """Zero for a recall that the index does not reach."""
    logs = np.log([point["rate"] for point in curve])
    reached = np.maximum.accumulate([point["recall"] for point in curve])
    return np.exp(np.interp(recalls, reached, logs, right=-np.inf))


def compare_curves(table: Table, label: str, curves: Mapping[str, Sequence[Figures]]) -> None:
    """The default codes against FAISS, from its lowest recall to the highest that both reach."""
    their_recalls = [point["recall"] for factory in FACTORIES for point in curves[factory]]
    highest = max(point["recall"] for point in curves[OURS]), max(their_recalls)
    recalls = np.linspace(min(their_recalls), min(highest), 101)
    ours = rates_at(recalls, curves[OURS])
    their_eight_bits, their_four_bits = (rates_at(recalls, curves[factory]) for factory in FACTORIES)
    theirs = np.maximum(their_eight_bits, their_four_bits)
    ratios = ours / theirs
    table.add(f"{label}: highest recall, ours and FAISS's", f"{highest[0]:.3f}, {highest[1]:.3f}")
    table.add(f"{label}: recalls", " ".join(f"{recall:.3f}" for recall in recalls[::10]))
    table.add(f"{label}: ours, thousands/s", " ".join(f"{rate / 1000:.3g}" for rate in ours[::10]))
    table.add(f"{label}: FAISS, thousands/s", " ".join(f"{rate / 1000:.3g}" for rate in theirs[::10]))
    table.add(f"{label}: ratios", " ".join(f"{ratio:.1f}" for ratio in ratios[::10]))
    table.add(f"{label}: least ratio, at {recalls[ratios.argmin()]:.3f}", min(ratios), at_least=2)
    table.add(f"{label}: least to FAISS's 8 bits alone", 1 / max(their_eight_bits / ours), at_least=2)


def bench_ivfpq(table: Table, name: str, threads: Sequence[int], folder: Path) -> None:
    indexes = {factory: DATA / f"{name}-{factory}.faiss" for factory in FACTORIES}
    for factory, path in indexes.items():
        if not path.exists():
            with making(path) as partial:
                run(factory, "build", 2, DATA / f"{name}-base.npy", partial, factory)
    for shape, options in SHAPES.items():
        indexes[shape] = folder / shape
        vectors("build", DATA / f"{name}-base.npy", "-o", indexes[shape], "--type", "ivfpq", *options)
    for count, mode in product(threads, MODES):
        asked: Command = [*questions(name), 5000, 10, *NPROBES]
        rounds = [
            {side: run(side, mode, count, path, *asked) for side, path in indexes.items()}
            for _ in range(ROUNDS)
        ]
        curves = {side: best_of([one[side] for one in rounds]) for side in indexes}
        (DATA / f"{name}-{mode}-{count}.json").write_text(json.dumps(curves))
        compare_curves(table, f"{name}, {mode}, {count} thread(s)", curves)


def bench_build(table: Table, name: str, threads: Sequence[int], folder: Path) -> None:
    for count in threads:
        times = {
            side: run(
                side,
                "build",
                count,
                DATA / f"{name}-base.npy",
                folder / "index",
                16 if side == OURS else side,
            )[0]
            for side in [OURS, *FACTORIES]
        }
        for phase in ("train", "add"):
            ours, theirs = times[OURS][phase], min(times[factory][phase] for factory in FACTORIES)
            table.add(
                f"{name}, {count} thread(s): {phase}, our seconds and FAISS's", f"{ours:.2f}, {theirs:.2f}"
            )
            table.add(f"{name}, {count} thread(s): {phase}, ratio", theirs / ours, at_least=2)


def bench_exact(table: Table, name: str, threads: Sequence[int], folder: Path) -> None:
    base = DATA / f"{name}-base.npy"
    vectors("build", base, "-o", folder / "index")
    targets = {"sift": {"single": 5, "batch": 2}}.get(name, {"single": 1, "batch": 1})
    for count, mode in product(threads, MODES):
        asked: Command = [*questions(name), 1000 if mode == "batch" else 100, 10, 0]
        [ours], [theirs] = run(OURS, mode, count, folder / "index", *asked), run(
            "FAISS", mode, count, base, *asked
        )
        label = f"{name}, {mode}, {count} thread(s)"
        table.add(f"{label}: ours/s, FAISS/s", f"{ours['rate']:,.0f}, {theirs['rate']:,.0f}")
        table.add(f"{label}: ratio", ours["rate"] / theirs["rate"], at_least=targets[mode])
    table.add(f"{name}: share of FAISS's nearest found", ours["recall"], at_least=1)
    table.add(f"{name}: vectors scored in full by a query", ours["scored"])


def fpr_at_95(left_path: Path, right_path: Path) -> float:
    """The share of random pairs that are as near as the nearest 95 % of the matches."""
    left, right = np.load(left_path), np.load(right_path)
    threshold = np.quantile(((left - right) ** 2).sum(axis=1), 0.95)
    random = np.random.default_rng(1)
    rows, others = (random.choice(len(left), 3000, replace=False) for _ in range(2))
    squares = (
        (left[rows] ** 2).sum(axis=1)[:, None]
        + (right[others] ** 2).sum(axis=1)
        - 2 * left[rows] @ right[others].T
    )
    return float((squares <= threshold)[rows[:, None] != others].mean())


def bench_beside_scan(
    table: Table, label: str, base: Path, queries: Path, folder: Path, target: float | None
) -> None:
    """Single queries for the best one, on one thread."""
    nearest = folder / "nearest.npy"
    vectors("build", base, "-o", folder / "index")
    vectors("search", folder / "index", queries, "-k", 1, "-o", nearest)
    [ours] = run(OURS, "single", 1, folder / "index", queries, nearest, 2000, 1, 0)
    [scan] = run(OURS, "scan", 1, folder / "index", queries, nearest, 50, 1, 0)
    [theirs] = run("FAISS", "single", 1, base, queries, nearest, 50, 1, 0)
    full = max(scan["rate"], theirs["rate"])
    table.add(
        f"{label}: ours/s, our full scan's, FAISS's",
        ", ".join(f"{one['rate']:,.0f}" for one in (ours, scan, theirs)),
    )
    table.add(f"{label}: GB/s of the faster full scan", full * base.stat().st_size / 1e9)
    table.add(f"{label}: share of the full scan's results found", scan["recall"], at_least=1)
    table.add(f"{label}: vectors scored in full by a query", ours["scored"])
    table.add(f"{label}: ratio to the faster full scan", ours["rate"] / full, at_least=target)


def bench_normalized(table: Table, folder: Path) -> None:
    def transformed(part: str) -> Path:
        vectors(
            "transform",
            folder / "transform",
            DATA / f"south-building-{part}.npy",
            "-o",
            folder / f"{part}.npy",
        )
        return folder / f"{part}.npy"

    table.add(
        "FPR@95 of plain RootSIFT",
        fpr_at_95(*(DATA / f"south-building-{side}.npy" for side in ("left", "right"))),
    )
    for major, alpha, target in ((16, "0.125", 15), (8, "0.03125", 28)):
        fit: Command = ["fit", DATA / "seneca-left.npy", "-o", folder / "transform"]
        sources: dict[str, Command] = {"vectors": [], "matches": ["--matches", DATA / "seneca-right.npy"]}
        for source, matches in sources.items():
            vectors(*fit, "--major", major, "--alpha", alpha, *matches)
            table.add(
                f"K = {major}: FPR@95, fitted to {source}",
                fpr_at_95(transformed("left"), transformed("right")),
            )
        bench_beside_scan(table, f"K = {major}", transformed("base"), transformed("queries"), folder, target)


def bench_stop(table: Table, folder: Path) -> None:
    """A pause cancels the step under way, as Ctrl-C does. The time includes the end of the process."""
    base, index = DATA / "sift-base.npy", folder / "index"
    jobs: dict[str, list[str | Path]] = {
        "an IVF-PQ build": ["build", base, "--type", "ivfpq", "-o", index],
        "an exact build": ["build", base, "-o", index],
        "an exact search": ["search", index, DATA / "sift-queries.npy", "-o", folder / "ids.npy"],
        "a fit": [
            "fit",
            DATA / "seneca-left.npy",
            "--matches",
            DATA / "seneca-right.npy",
            "-o",
            folder / "fitted",
        ],
    }
    for title, job in jobs.items():
        whole = min(measure([PROGRAM, "vectors", *job]).seconds for _ in range(2))
        waits = []
        for share in (0.95, 0.8, 0.65, 0.5, 0.35, 0.2):
            with subprocess.Popen([PROGRAM, "vectors", *job], stderr=subprocess.DEVNULL) as process:
                time.sleep(share * whole)
                start = time.perf_counter()
                process.send_signal(signal.SIGINT)
                process.wait()
                waits.append(time.perf_counter() - start)
            for partial in folder.glob(".*.partial"):
                partial.unlink()
        table.add(f"Longest wait for {title} to stop, ms", 1000 * max(waits), at_most=200)


def draw_plot() -> None:
    """From the latest run of each set on one thread."""
    import matplotlib.pyplot as plt

    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "", "font.size": 9})
    figure, axes = plt.subplots(2, 3, figsize=(10, 6), sharex="col", sharey=True, layout="constrained")
    for plot, (mode, name) in zip(axes.flat, product(MODES, SETS)):
        curves = json.loads((DATA / f"{name}-{mode}-1.json").read_text())
        for side, marker in zip([*SHAPES, *FACTORIES], "ods^"):
            points = [(point["recall"], point["rate"]) for point in curves[side]]
            plot.semilogy(*zip(*points), marker=marker, markersize=3, label=side.removesuffix("np"))
        plot.set(title=f"{SETS[name]}\n{mode}")
        plot.grid(linewidth=0.3)
        plot.yaxis.set_major_formatter("{x:,.0f}")
    axes[1, 0].legend(loc="lower left", fontsize=7)
    figure.supxlabel("1-recall@10")
    figure.supylabel("Queries a second")
    figure.savefig(PLOT, metadata={"Date": None})


def main() -> int:
    parts = ["ivfpq", "build", "exact", "normalized", "stop"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="*", choices=parts, default=parts)
    parser.add_argument("--sets", nargs="+", choices=SETS, default=list(SETS))
    parser.add_argument("--threads", nargs="+", type=int, default=[1, 2])
    parser.add_argument("--plot", action="store_true", help=f"draw {PLOT.relative_to(ROOT)}")
    options = parser.parse_args()
    if "avx2" in simd_levels():
        os.environ.setdefault("VISUAL_INDEX_SIMD", "avx2")
    prepare()
    table = Table(f"Vector search with {os.environ.get('VISUAL_INDEX_SIMD') or simd_levels()[-1]}")
    with scratch() as folder:
        for part, bench in {"ivfpq": bench_ivfpq, "build": bench_build, "exact": bench_exact}.items():
            for name in options.sets:
                if part in options.only:
                    bench(table, name, options.threads, folder)
        for part, bench_alone in {"normalized": bench_normalized, "stop": bench_stop}.items():
            if part in options.only:
                bench_alone(table, folder)
    if options.plot:
        draw_plot()
    return table.exit_status()


if __name__ == "__main__":
    sys.exit(main())
