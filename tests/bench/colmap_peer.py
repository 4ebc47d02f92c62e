"""Runs COLMAP for the benchmarks, and keeps each result that does not depend on our code."""

import hashlib
import shutil
import sqlite3
import struct
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from frame import CACHE, Measurement, measure
from photo_sets import photos_of

PAIR_ID_BASE = 2147483647
TREE_WORDS = 32768
# Fewer features and fewer rounds of adjustment make a run several times cheaper. Both sides use them.
MAPPER_FEATURES = {"seneca": 3000, "south-building": 1000}
MAPPER_OPTIONS = {
    "extract_colors": 0,
    "ba_local_max_num_iterations": 10,
    "ba_local_max_refinements": 1,
    "ba_global_max_num_iterations": 20,
    "ba_global_max_refinements": 2,
    "ba_global_images_ratio": 1.4,
    "ba_global_points_ratio": 1.4,
    "num_threads": 1,
}

Pair = tuple[str, str]


def colmap(command: str, **options: object) -> Measurement:
    arguments = [word for name, value in options.items() for word in (f"--{name}", str(value))]
    return measure(["colmap", command, *arguments], {"QT_QPA_PLATFORM": "offscreen"})


def cached(data_set: str, name: str) -> Path:
    return CACHE / "colmap" / data_set / name


@contextmanager
def making(path: Path) -> Iterator[Path]:
    """Gives a name to write to, so that an interrupted run leaves nothing under the real one."""
    partial = path.with_name("partial-" + path.name)
    path.parent.mkdir(parents=True, exist_ok=True)
    yield partial
    partial.rename(path)


def features(data_set: str) -> Path:
    """A database of COLMAP's default SIFT features, without matches."""
    database = cached(data_set, "features.db")
    if not database.exists():
        with making(database) as partial:
            colmap("feature_extractor", database_path=partial, image_path=photos_of(data_set),
                   **{"SiftExtraction.use_gpu": 0})
    return database


def vocabulary_tree(data_set: str) -> Path:
    tree = cached(data_set, "tree.bin")
    if not tree.exists():
        with making(tree) as partial:
            colmap("vocab_tree_builder", database_path=features(data_set), vocab_tree_path=partial,
                   num_visual_words=TREE_WORDS)
    return tree


def keep_largest_features(database: Path, count: int) -> None:
    with closing(sqlite3.connect(database)) as connection, connection:
        for table in ("keypoints", "descriptors"):
            last_rows = "rows = :n, data = substr (data, -:n * length (data) / rows)"
            connection.execute(f"UPDATE {table} SET {last_rows} WHERE rows > :n", {"n": count})


def match(data_set: str, pairs: Iterable[Pair]) -> Path:
    """One database gathers the matches of all runs, so each pair is matched once, alike for both sides."""
    database = cached(data_set, "matches.db")
    if not database.exists():
        with making(database) as partial:
            shutil.copy(features(data_set), partial)
            keep_largest_features(partial, MAPPER_FEATURES.get(data_set, 3000))
    listed = cached(data_set, "to-match.txt")
    listed.write_text("".join(f"{a} {b}\n" for a, b in pairs))
    colmap("matches_importer", database_path=database, match_list_path=listed, **{"SiftMatching.use_gpu": 0})
    return database


def keep_only(database: Path, pairs: Iterable[Pair]) -> None:
    with closing(sqlite3.connect(database)) as connection, connection:
        ids = dict(connection.execute("SELECT name, image_id FROM images"))
        connection.execute("CREATE TEMP TABLE kept (pair_id INTEGER PRIMARY KEY)")
        kept = {(min(ids[a], ids[b]) * PAIR_ID_BASE + max(ids[a], ids[b]),) for a, b in pairs}
        connection.executemany("INSERT INTO kept VALUES (?)", kept)
        for table in ("matches", "two_view_geometries"):
            connection.execute(f"DELETE FROM {table} WHERE pair_id NOT IN kept")


def registered(data_set: str, pairs: list[Pair]) -> int:
    """How many photos the mapper's largest model has, from these pairs alone."""
    models = cached(data_set, "models-" + hashlib.sha256(repr(sorted(pairs)).encode()).hexdigest()[:12])
    if not models.exists():
        with making(models) as partial:
            shutil.rmtree(partial, ignore_errors=True)
            partial.mkdir()
            database = partial / "database.db"
            shutil.copy(match(data_set, pairs), database)
            keep_only(database, pairs)
            colmap("mapper", database_path=database, image_path=photos_of(data_set), output_path=partial,
                   **{f"Mapper.{name}": value for name, value in MAPPER_OPTIONS.items()})
            database.unlink()
    return max(struct.unpack_from("<Q", model.read_bytes())[0] for model in models.glob("*/images.bin"))
