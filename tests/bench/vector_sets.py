"""Makes the vector benchmarks' data from photos, as .npy files. It runs in the peers' Python.

Usage: vector_sets.py OUT DATA SENECA_DATABASE SOUTH_BUILDING_DATABASE
"""

import sqlite3
import sys
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

import cv2
import faiss
import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]

QUERIES = 5000
# Queries come from every tenth photo, and those photos stay out of the base.
HELD_OUT = 10
MATCHED_PHOTO_PAIRS = 80
RATIO = 0.9


def read_table(database: Path, table: str, dtype: type[np.generic]) -> dict[str, Floats]:
    with closing(sqlite3.connect(f"file:{database}?mode=ro", uri=True)) as connection:
        rows = connection.execute(
            f"SELECT name, rows, data FROM images JOIN {table} USING (image_id) ORDER BY name"
        )
        return {
            name: np.frombuffer(data, dtype).reshape(n, -1).astype(np.float32) for name, n, data in rows if n
        }


def sample(photos: Sequence[Floats], count: int) -> Floats:
    vectors = np.concatenate(photos)
    return vectors[np.sort(np.random.default_rng(1).choice(len(vectors), count, replace=False))]


def save_set(out: Path, name: str, photos: Sequence[Floats], count: int) -> None:
    base = sample([photo for i, photo in enumerate(photos) if i % HELD_OUT], count)
    queries = np.random.default_rng(2).permutation(sample(photos[::HELD_OUT], QUERIES))
    np.save(out / f"{name}-base.npy", base)
    np.save(out / f"{name}-queries.npy", queries)


def kaze(photo: Path) -> Floats:
    detector = cv2.xfeatures2d.AKAZE_create(cv2.xfeatures2d.AKAZE_DESCRIPTOR_KAZE, threshold=0.0002)
    descriptors = detector.detectAndCompute(cv2.imread(str(photo), cv2.IMREAD_GRAYSCALE), None)[1]
    return np.asarray([] if descriptors is None else descriptors, np.float32).reshape(-1, 64)


def save_matches(out: Path, truth: Path, database: Path) -> None:
    """Descriptors of one point in two photos: mutual neighbours that fit a fundamental matrix."""
    descriptors, keypoints = read_table(database, "descriptors", np.uint8), read_table(
        database, "keypoints", np.float32
    )
    lines = [line.split("\t") for line in truth.read_text().splitlines() if not line.startswith("#")]
    strong = [(a, b) for a, b, inliers, *_ in lines if inliers.isdigit() and int(inliers) >= 100]
    sides = []
    for a, b in strong[:: max(1, len(strong) // MATCHED_PHOTO_PAIRS)]:
        distances, forth = faiss.knn(descriptors[a], descriptors[b], 2)
        rows = np.flatnonzero(distances[:, 0] < RATIO**2 * distances[:, 1])
        rows = rows[faiss.knn(descriptors[b][forth[rows, 0]], descriptors[a], 1)[1][:, 0] == rows]
        fits = cv2.findFundamentalMat(
            keypoints[a][rows, :2], keypoints[b][forth[rows, 0], :2], cv2.USAC_MAGSAC, 1.0
        )[1]
        rows = rows[fits.ravel() > 0]
        sides.append((descriptors[a][rows], descriptors[b][forth[rows, 0]]))
    for side, name in enumerate(("left", "right")):
        np.save(out / f"{truth.parent.name}-{name}.npy", np.concatenate([pair[side] for pair in sides]))


def main(out: Path, data: Path, seneca: Path, south_building: Path) -> None:
    fields, building = (
        list(read_table(db, "descriptors", np.uint8).values()) for db in (seneca, south_building)
    )
    save_set(out, "sift", fields + building, 1_000_000)
    save_set(out, "south-building", building, 500_000)
    photos = sorted(photo for name in ("liberty", "ukbench") for photo in (data / name / "images").iterdir())
    save_set(out, "kaze", [kaze(photo) for photo in photos], 500_000)
    save_matches(out, data / "seneca/truth.tsv", seneca)
    save_matches(out, data / "south-building/truth.tsv", south_building)
    for part, count in (("base", 500_000), ("queries", QUERIES)):
        np.save(
            out / f"random-{part}.npy", np.random.default_rng(count).standard_normal((count, 128), np.float32)
        )
    for name in ("sift", "kaze", "random"):
        queries, base = (np.load(out / f"{name}-{part}.npy") for part in ("queries", "base"))
        np.save(out / f"{name}-nearest.npy", faiss.knn(queries, base, 1)[1])


main(*map(Path, sys.argv[1:]))
