"""The example's descriptor, trained on some scenes and tested on others: FPR@95, exact search, pairs."""

import argparse
import json
import os
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import changed_views
import numpy as np
import visual_index
from frame import CACHE, ROOT, Table, measure, scratch, simd_levels
from numpy.typing import NDArray
from photo_sets import photos_of, score
from vectors import bench_beside_scan

sys.path.append(str(ROOT / "introspection/examples"))
import learned_descriptor as example  # noqa: E402
import torch  # noqa: E402

FOLDER = CACHE / "learned-descriptor"
TRAINING = ["liberty", "seneca", "ukbench", "herz-jesus"]
# Settings are chosen on this scene, and never on those below.
VALIDATION = "castle"
TESTS = ["south-building", "oxford"]
HARD = ["oxford", "changed"]
OURS = "K = 16, alpha 3/8"
# The last two have the paper's settings.
NETWORKS = {
    "Plain": example.Settings(major=0),
    OURS: example.Settings(),
    "K = 16, alpha 1/8": example.Settings(alpha=1 / 8),
    "K = 8, alpha 1/32": example.Settings(major=8, alpha=1 / 32),
}
MOST_TIMES_PLAIN = 1.2
LEAST_TIMES_SCAN = 15
MOST_MINUTES = 30
N_BASE, N_QUERIES = 500_000, 2000
# Every so manyth photo gives queries, and stays out of the index.
QUERY_STEP = 20
AVX2_ONLY = {
    "VISUAL_INDEX_SIMD": "avx2",
    "ATEN_CPU_CAPABILITY": "avx2",
    "ONEDNN_MAX_CPU_ISA": "AVX2",
    "MKL_ENABLE_INSTRUCTIONS": "AVX2",
    "OPENBLAS_CORETYPE": "Haswell",
    "OPENBLAS_NUM_THREADS": "1",
}

Rows = NDArray[np.float32]
Positions = NDArray[np.int64]


def find_pairs(name: str, verify: bool = True) -> visual_index.Result:
    """Without verification there is no second look, so a photo has only its own keypoints."""
    return visual_index.find_pairs(photos_of(name), project=FOLDER / name, verify=verify, threads=1)


@dataclass(frozen=True)
class Truth:
    """Features are known by their rows among those of all the scene's photos."""

    pairs: Positions  # each two of one track
    is_track_only: NDArray[np.bool_]
    rows: Positions  # in any track
    tracks: Positions  # of those


@cache
def read_truth(name: str) -> Truth:
    observations, matched = (array.astype(np.int64) for array in find_pairs(name).tracks())
    tracks, photos, keypoints = observations.T
    own = find_pairs(name, verify=False)
    counts = np.array([len(own.keypoints(photo)) for photo in own.names])
    rows, is_own = (counts.cumsum() - counts)[photos] + keypoints, keypoints < counts[photos]
    gaps = range(1, np.bincount(tracks).max())
    pairs = np.vstack([np.flatnonzero(tracks[gap:] == tracks[:-gap])[:, None] + [0, gap] for gap in gaps])
    pairs = pairs[is_own[pairs].all(axis=1)]
    is_matched = np.isin(pairs @ [len(rows), 1], matched @ [len(rows), 1])
    return Truth(rows[pairs], ~is_matched, rows[is_own], tracks[is_own])


def fpr_at_95(name: str, rows: Rows) -> list[float]:
    """For all pairs of a track and for the track-only ones: the percentage of pairs from two tracks that are
    as near as their nearest 95 %. The rows have unit length."""
    truth = read_truth(name)
    cosines = np.einsum("ij,ij->i", rows[truth.pairs[:, 0]], rows[truth.pairs[:, 1]])
    left, right = np.random.default_rng(1).choice(len(truth.rows), (2, 4000), replace=False)
    others = rows[truth.rows[left]] @ rows[truth.rows[right]].T
    others = others[truth.tracks[left, None] != truth.tracks[right]]
    limits = (np.quantile(true, 0.05) for true in (cosines, cosines[truth.is_track_only]))
    return [100 * float((others >= limit).mean()) for limit in limits]


def add_fprs(table: Table, label: str, rows_of: Callable[[str], Rows]) -> dict[str, float]:
    """Returns those of the test scenes."""
    fprs: dict[str, float] = {}
    for name in VALIDATION, *TESTS:
        of_all, track_only = fpr_at_95(name, rows_of(name))
        table.add(f"{label}: FPR@95 % on {name}, all and track-only", f"{of_all:.3g}, {track_only:.3g}")
        if name in TESTS:
            fprs |= {f"{name}, all": of_all, f"{name}, track-only": track_only}
    return fprs


def add_missed(table: Table, label: str, name: str, project: visual_index.Project) -> None:
    ranking = project.find_pairs().to_bytes("ranked").decode()
    table.add(f"{label}: missed on {name}", score("ranked", name, ranking)["missed"])
    truth, verified = changed_views.read_truth(name), changed_views.verified_pairs(ranking)
    n_true = sum(truth.get(pair, 0) >= changed_views.TRUE_INLIERS for pair in verified)
    table.add(f"{label}: true and false pairs verified", f"{n_true}, {len(verified - truth.keys())}")


def bench_root_sift(table: Table) -> dict[str, float]:
    """Its `missed` is that of features that are handed in, as the networks' are."""

    def rows_of(name: str) -> Rows:
        photos = find_pairs(name, verify=False)
        rows = np.concatenate([photos.features(photo)[0] for photo in photos.names]).astype(np.float32)
        return rows / np.linalg.norm(rows, axis=1, keepdims=True)

    for name in VALIDATION, *TESTS:
        truth = read_truth(name)
        table.add(f"{name}: pairs, track-only ones", f"{len(truth.pairs):,}, {truth.is_track_only.sum():,}")
    for name in HARD:
        with scratch() as folder:
            photos, project = find_pairs(name, verify=False), visual_index.Project(project=folder, k=40)
            for photo in photos.names:
                project.add_features(photo, visual_index.Features.local(*photos.features(photo)))
            add_missed(table, "RootSIFT", name, project)
    return add_fprs(table, "RootSIFT", rows_of)


def bench_search(table: Table, label: str, photos: list[Rows], folder: Path) -> None:
    random = np.random.default_rng(1)
    for part, count, is_query in ("base", N_BASE, False), ("queries", N_QUERIES, True):
        rows = np.concatenate([one for i, one in enumerate(photos) if (i % QUERY_STEP == 0) == is_query])
        np.save(folder / f"{part}.npy", rows[random.choice(len(rows), count, replace=False)])
    target = LEAST_TIMES_SCAN if NETWORKS[label].major else None
    bench_beside_scan(table, label, folder / "base.npy", folder / "queries.npy", folder, target)


@cache
def training_tracks() -> tuple[NDArray[np.uint8], Positions]:
    return example.cut_tracks([find_pairs(name) for name in TRAINING])


def bench_afterwards(table: Table, plain: example.Network, described: dict[str, list[Rows]]) -> None:
    """The plain network's descriptors, normalized as they are and after a head that is fitted to matches."""
    patches, lengths = training_tracks()
    starts = (lengths.cumsum() - lengths)[::4]
    left, right = plain.describe(patches[starts]), plain.describe(patches[starts + lengths[::4] - 1])
    for label, settings in NETWORKS.items():
        if settings.major:
            shape = {"major": settings.major, "alpha": settings.alpha}
            for way, transform in (
                ("afterwards", visual_index.VectorTransform(example.DIMENSION, **shape)),
                ("with a head", visual_index.VectorTransform.fit(left, right, **shape)),
            ):
                add_fprs(table, f"{label} {way}", lambda name: transform.apply(np.vstack(described[name])))


def bench_network(table: Table, label: str, options: argparse.Namespace) -> dict[str, float]:
    settings = replace(NETWORKS[label], bfloat16=options.bfloat16)
    path = FOLDER / f"{settings.major}-{settings.alpha}.pt"
    if not (options.reuse and path.exists() and example.read_checkpoint(path)["step"] == settings.steps):
        path.unlink(missing_ok=True)
        for _ in example.train(*training_tracks(), settings, path):
            pass
    network, described = example.load(path, options.bfloat16), {}
    for name in dict.fromkeys([VALIDATION, *TESTS, *HARD]):
        with scratch() as folder:
            project = visual_index.Project(project=folder, k=40)
            described[name] = list(example.add_photos(network, find_pairs(name, verify=False), project))
            if name in HARD:
                add_missed(table, label, name, project)
    with scratch() as folder:
        bench_search(table, label, [rows for name in TESTS for rows in described[name]], folder)
    if settings.major == 0:
        bench_afterwards(table, network, described)
    return add_fprs(table, label, lambda name: np.vstack(described[name]))


def time_parts() -> dict[str, float]:
    """CPU seconds of a training step, and for a photo of oxford."""
    photos, settings = find_pairs("oxford", verify=False), example.Settings(steps=60)
    names, clock = photos.names[::10], [time.process_time()]
    patches = [photos.patches(name, example.SIDE, example.SPAN) for name in names]
    clock.append(time.process_time())
    list(map(example.Network(settings).describe, patches))
    clock.append(time.process_time())
    with scratch() as folder:
        steps = [time.process_time() for _ in example.train(*training_tracks(), settings, folder / "network")]
    cut, describe = np.diff(clock) / len(names)
    return {"cut": cut, "describe": describe, "step": float(np.diff(steps).mean())}


def bench_cost(table: Table) -> None:
    """In a process of its own, since PyTorch chooses its instruction set when it is loaded."""
    seconds = json.loads(measure([sys.executable, __file__, "--time-parts"], AVX2_ONLY).out)
    table.add("AVX2: CPU ms to read a photo and cut its patches", 1000 * seconds["cut"])
    table.add("AVX2: CPU ms to describe them", 1000 * seconds["describe"])
    minutes = seconds["step"] * NETWORKS[OURS].steps / 60
    table.add("AVX2: CPU minutes of all training steps in float32", minutes, at_most=MOST_MINUTES)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parts = ["cost", "RootSIFT", *NETWORKS]
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    parser.add_argument("--reuse", action="store_true", help="take the networks that an earlier run trained")
    parser.add_argument("--bfloat16", action="store_true", help="train and describe in bfloat16")
    parser.add_argument("--time-parts", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    torch.set_num_threads(1)
    FOLDER.mkdir(parents=True, exist_ok=True)
    if options.time_parts:
        print(json.dumps(time_parts()))
        return 0

    if "avx2" in simd_levels():
        os.environ.setdefault("VISUAL_INDEX_SIMD", "avx2")
    table = Table(f"A learned descriptor with {os.environ.get('VISUAL_INDEX_SIMD') or simd_levels()[-1]}")
    if "cost" in options.only:
        bench_cost(table)
    fprs = {"RootSIFT": bench_root_sift(table)} if "RootSIFT" in options.only else {}
    fprs |= {label: bench_network(table, label, options) for label in NETWORKS if label in options.only}
    for other, most in ("Plain", MOST_TIMES_PLAIN), ("RootSIFT", 1):
        for pairs in fprs[OURS] if {OURS, other} <= fprs.keys() else []:
            ratio = fprs[OURS][pairs] / fprs[other][pairs]
            table.add(f"{OURS}: FPR@95 over {other}'s on {pairs}", ratio, at_most=most)
    return table.exit_status()


if __name__ == "__main__":
    sys.exit(main())
