"""`match` and `reconstruct` beside COLMAP 3.13's defaults on the same pairs, in CPU seconds with AVX2."""

import hashlib
import json
import os
import shutil
import sqlite3
import sys
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from colmap_peer import making
from frame import CACHE, PROGRAM, Command, Table, conda_prefix, measure, scratch, shared, simd_levels
from photo_sets import cold_pairs, photos_of, set_parser

SURVEYED = ["herz-jesus", "castle"]
LARGE = ["seneca", "south-building", "liberty"]
# Threads that spin while they wait would count as work, on either side.
ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "QT_QPA_PLATFORM": "offscreen"}


@cache
def colmap_program() -> Path:
    if named := os.environ.get("BENCH_COLMAP"):
        return Path(named)
    # It is built with CUDA, and runs without.
    prefix = conda_prefix("colmap-3.13", ["colmap=3.13"], "BENCH_COLMAP", {"CONDA_OVERRIDE_CUDA": "12.9"})
    return prefix / "bin/colmap"


def colmap(command: str, *arguments: str | Path) -> float:
    return measure([colmap_program(), command, *arguments], ONE_THREAD).cpu_seconds


def ours(*arguments: str | Path) -> float:
    """With nothing stored beforehand."""
    level = {"VISUAL_INDEX_SIMD": "avx2"} if "avx2" in simd_levels() else {}
    with scratch() as folder:
        command: Command = [PROGRAM, *arguments, "--project", folder / "project", "--threads", 1]
        return measure(command, {**ONE_THREAD, **level, "XDG_STATE_HOME": str(folder)}).cpu_seconds


@cache
def is_one_camera(data_set: str) -> bool:
    """COLMAP leaves out the photos of another size if it is told so wrongly."""
    with scratch() as folder:
        ours("match", photos_of(data_set), "-o", folder / "database.db")
        return ask(folder / "database.db", "SELECT count (DISTINCT width || 'x' || height) FROM cameras") == 1


def ask(database: Path, query: str) -> int:
    with closing(sqlite3.connect(database)) as connection:
        return int(connection.execute(query).fetchone()[0] or 0)


def count_inliers(database: Path) -> int:
    return ask(database, "SELECT sum (rows) FROM two_view_geometries")


def copy_database(source: Path, target: Path) -> Path:
    with closing(sqlite3.connect(source)) as old, closing(sqlite3.connect(target)) as new:
        old.backup(new)
    return target


def score_poses(data_set: str, models: Path) -> dict[str, float]:
    truth = shared(f"data/{data_set}/poses.tsv")
    return json.loads(measure([sys.executable, shared("tools/score-poses"), truth, models]).out)


def count_largest(models: Path) -> int:
    counts = [int.from_bytes(file.read_bytes()[:8], "little") for file in models.glob("*/images.bin")]
    return max(counts, default=0)


@dataclass(frozen=True)
class Step:
    folder: Path
    seconds: float

    @property
    def database(self) -> Path:
        return self.folder / "database.db"


class Peer:
    """COLMAP's steps, each kept in the cache with its CPU time. Without `reuse`, each run takes them anew."""

    def __init__(self, reuse: bool) -> None:
        self.reuse = reuse
        self.done: set[Path] = set()

    def step(self, data_set: str, name: str, work: Callable[[Path], float]) -> Step:
        folder = CACHE / "matching" / data_set / name
        if folder not in self.done and not (self.reuse and folder.exists()):
            print(f"COLMAP: {name} of {data_set}", file=sys.stderr)
            with making(folder) as partial:
                shutil.rmtree(partial, ignore_errors=True)
                partial.mkdir()
                (partial / "seconds").write_text(str(work(partial)))
                shutil.rmtree(folder, ignore_errors=True)
        self.done.add(folder)
        return Step(folder, float((folder / "seconds").read_text()))

    def features(self, data_set: str) -> Step:
        return self.step(data_set, "features", lambda folder: colmap(
            "feature_extractor", "--database_path", folder / "database.db",
            "--image_path", photos_of(data_set), f"--ImageReader.single_camera={is_one_camera(data_set):d}",
            "--FeatureExtraction.use_gpu=0", "--FeatureExtraction.num_threads=1"))

    def matches(self, data_set: str, pairs: str) -> Step:
        def match(folder: Path) -> float:
            (folder / "pairs.txt").write_text(pairs)
            database = copy_database(self.features(data_set).database, folder / "database.db")
            return colmap("matches_importer", "--database_path", database,
                          "--match_list_path", folder / "pairs.txt", "--match_type=pairs",
                          "--FeatureMatching.use_gpu=0", "--FeatureMatching.num_threads=1")

        return self.step(data_set, f"matches-{name_pairs(pairs)}", match)

    def models(self, data_set: str) -> Step:
        pairs = pairs_of(photos_of(data_set))
        return self.step(data_set, f"models-{name_pairs(pairs)}", lambda folder: colmap(
            "mapper", "--database_path", self.matches(data_set, pairs).database,
            "--image_path", photos_of(data_set), "--output_path", folder, "--Mapper.num_threads=1"))

    def undistortion(self, data_set: str) -> Step:
        def undistort(folder: Path) -> float:
            model = self.models(data_set).folder / "0"
            with scratch() as output:
                return colmap("image_undistorter", "--image_path", photos_of(data_set), "--input_path", model,
                              "--output_path", output)

        return self.step(data_set, "undistortion", undistort)

    def seconds_to_database(self, data_set: str) -> float:
        return self.features(data_set).seconds + self.matches(data_set, pairs_of(photos_of(data_set))).seconds


@cache
def pairs_of(photos: Path) -> str:
    return cold_pairs(photos).out


def name_pairs(pairs: str) -> str:
    return hashlib.sha256(pairs.encode()).hexdigest()[:12]


def camera_options(data_set: str) -> list[str]:
    return ["--single-camera"] if is_one_camera(data_set) else []


def reconstruct(data_set: str, detail: str, folder: Path) -> float:
    """Fills folder/scene, and returns the CPU seconds. They include the undistortion of the photos."""
    return ours("reconstruct", photos_of(data_set), "-o", folder / "scene", "--detail", detail,
                "--colmap", colmap_program(), *camera_options(data_set))


def add_speed(table: Table, figure: str, own: float, peer: float, at_least: float | None = None) -> None:
    table.add(f"{figure}: times faster ({own:.3g} s, {peer:.0f} s)", peer / own, at_least=at_least)


def compare_detail(table: Table, peer: Peer, sets: Sequence[str], detail: str) -> None:
    is_full = detail == "full"
    to_database = whole = 0.0
    own_scores, peer_scores = [], []
    for name in sets:
        with scratch() as folder:
            to_database += ours("match", photos_of(name), "-o", folder / "database.db", "--detail", detail,
                                *camera_options(name))
            whole += reconstruct(name, detail, folder)
            own_scores.append(own := score_poses(name, folder / "scene/sparse"))
        peer_scores.append(theirs := score_poses(name, peer.models(name).folder))
        table.add(f"{detail}, {name}: photos registered", own["registered"], at_least=own["photos"])
        for figure in "auc1", "points":
            table.add(f"{detail}, {name}: {figure} (COLMAP: {theirs[figure]})", own[figure])

    peer_to_database = sum(map(peer.seconds_to_database, sets))
    peer_to_model = peer_to_database + sum(peer.models(name).seconds for name in sets)
    add_speed(table, f"{detail}, to the database", to_database, peer_to_database, 25 if is_full else 100)
    add_speed(table, f"{detail}, to the model", whole, peer_to_model, None if is_full else 15)
    add_speed(table, f"{detail}, both undistorted", whole,
              peer_to_model + sum(peer.undistortion(name).seconds for name in sets))
    sides = own_scores, peer_scores
    own_auc, peer_auc = (sum(score["auc1"] for score in side) / len(sets) for side in sides)
    table.add(f"{detail}: mean auc1 (COLMAP: {peer_auc:.4f})", own_auc,
              at_least=peer_auc - (0.005 if is_full else 0.02))
    own_points, peer_points = (sum(score["points"] for score in side) for side in sides)
    table.add(f"{detail}: points", own_points, at_least=peer_points if is_full else None)


def compare_own_features(table: Table, peer: Peer, sets: Sequence[str]) -> None:
    """Our time includes choosing the pairs, which COLMAP is given."""
    seconds = peer_seconds = inliers = peer_inliers = 0.0
    for name in sets:
        with scratch() as folder:
            database = copy_database(peer.features(name).database, folder / "database.db")
            theirs = peer.matches(name, pairs_of(database))
            seconds += ours("match", database)
            inliers += count_inliers(database)
        peer_seconds += theirs.seconds
        peer_inliers += count_inliers(theirs.database)
    add_speed(table, "COLMAP's features", seconds, peer_seconds, 10)
    table.add(f"COLMAP's features: share of its {peer_inliers:,.0f} inliers", inliers / peer_inliers,
              at_least=0.97)


def compare_registration(table: Table, peer: Peer, sets: Sequence[str]) -> None:
    for name in sets:
        with scratch() as folder:
            seconds = reconstruct(name, "standard", folder)
            registered = count_largest(folder / "scene/sparse")
        models = peer.models(name)
        most = count_largest(models.folder)
        table.add(f"{name}: photos in the largest model (COLMAP: {most})", registered, at_least=0.99 * most)
        add_speed(table, f"{name}, to the model", seconds, peer.seconds_to_database(name) + models.seconds)


def main() -> int:
    parts = ["standard", "full", "own", "registration"]
    parser = set_parser(__doc__, SURVEYED + LARGE)
    parser.add_argument("--only", nargs="+", choices=parts, default=parts,
                        help="registration takes the sets without poses.tsv, and the others those with")
    parser.add_argument("--reuse", action="store_true", help="take COLMAP's results and times from the cache")
    arguments = parser.parse_args()
    surveyed = [name for name in arguments.sets if (photos_of(name).parent / "poses.tsv").exists()]
    peer = Peer(arguments.reuse)
    table = Table("Matching in CPU seconds" + (", COLMAP's from the cache" if arguments.reuse else ""))
    for detail in "standard", "full":
        if detail in arguments.only and surveyed:
            compare_detail(table, peer, surveyed, detail)
    if "own" in arguments.only and surveyed:
        compare_own_features(table, peer, surveyed)
    if "registration" in arguments.only:
        compare_registration(table, peer, [name for name in arguments.sets if name not in surveyed])
    return table.exit_status()


if __name__ == "__main__":
    sys.exit(main())
