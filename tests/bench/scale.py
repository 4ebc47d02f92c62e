"""A generated survey of 200,000 photos beside one of 20,000, each with two real sets hidden in it.

It gives time, memory, size, an addition and queries. The larger one needs 55 GB of disk."""

import argparse
import shutil
import sys
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from frame import CACHE, Table, built, measure, scratch
from photo_sets import cold_pairs, generated_scene, our_pairs, photos_of, score, score_against

HELD_OUT = 20
HIDDEN = ("seneca", "liberty")
# At the default -k, since another would ask the index about every photo again.
RANKED = ("--format", "ranked")


@dataclass(frozen=True)
class Figures:
    cpu_ms_per_photo: float
    missed: float


def read_through(file: Path) -> None:
    """Brings it into the page cache, which some virtual machines empty unasked."""
    if file.is_file():
        with file.open("rb") as stream:
            while stream.read(1 << 20):
                pass


def link_photos(files: set[Path], photos: Path) -> int:
    """Links the files and the hidden sets into one new folder, and counts them."""
    names = {file.name: file for file in files}
    names |= {f"{name}-{file.name}": file for name in HIDDEN for file in photos_of(name).iterdir()}
    photos.mkdir(parents=True)
    for name, file in names.items():
        (photos / name).symlink_to(file)
    return len(names)


def add_hidden_sets(table: Table, label: str, ranking: str) -> None:
    for name in HIDDEN:
        lines = [line.replace(f"{name}-", "") for line in ranking.splitlines() if line.startswith(name)]
        alone = score("ranked", name, cold_pairs(photos_of(name), *RANKED).out)["missed"]
        hidden = score("ranked", name, "\n".join(lines))["missed"]
        table.add(f"{label}: missed of {name}, {alone} alone", hidden, at_most=alone + 0.01)


def survey(table: Table, count: int, keep: bool) -> Figures:
    label = f"{count:,}"
    scene = generated_scene("-n", str(count))
    files = sorted((scene / "images").iterdir())
    held = files[count // HELD_OUT // 2::count // HELD_OUT]
    with scratch() as folder:
        place = CACHE / f"scale-{count}" if keep else folder
        photos, project, output = place / "photos", place / "project", str(folder / "output")
        for old in photos, project:
            shutil.rmtree(old, ignore_errors=True)
        n_photos = link_photos(set(files) - set(held), photos)

        cold = our_pairs(photos, project, "-o", output)
        size = sum(file.stat().st_size for file in project.rglob("*") if file.is_file())
        table.add(f"{label}: seconds, from a cold project", cold.seconds)
        table.add(f"{label}: CPU ms a photo", 1000 * cold.cpu_seconds / n_photos)
        table.add(f"{label}: peak MB", cold.megabytes, at_most=2000)
        table.add(f"{label}: KB of project a photo", size / n_photos / 1000, at_most=200)
        table.add(f"{label}: CPU seconds, rerun", our_pairs(photos, project, "-o", output).cpu_seconds)

        for file in (project / "assets/visual-index").rglob("*"):
            read_through(file)
        # In a folder of their own, since a query lists its photo's folder in search of a mask.
        asked = [shutil.copy(file, folder) for file in held]
        queries = measure([built("tests/bench/query-driver"), project, *asked]).out.split()
        table.add(f"{label}: ms a query, median", median(map(float, queries[::2])), at_most=50)
        table.add(f"{label}: fewest neighbours of a query", min(map(int, queries[1::2])), at_least=1)

        additions = []
        for file in held[:3]:
            (photos / file.name).symlink_to(file)
            additions.append(our_pairs(photos, project, "-o", output).cpu_seconds)
        table.add(f"{label}: CPU seconds to add and pair one photo", median(additions))

        for file in held[3:]:
            (photos / file.name).symlink_to(file)
        ranking = our_pairs(photos, project, *RANKED).out
    add_hidden_sets(table, label, ranking)
    missed = score_against("ranked", scene / "truth.tsv", ranking)["missed"]
    return Figures(1000 * cold.cpu_seconds / n_photos, missed)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--small", type=int, default=20000)
    parser.add_argument("--large", type=int, default=200000)
    parser.add_argument("--keep", action="store_true", help="leave the projects in the cache, for profiling")
    options = parser.parse_args()

    table = Table("Scale")
    small, large = survey(table, options.small, options.keep), survey(table, options.large, options.keep)
    table.add("time a photo, large over small", large.cpu_ms_per_photo / small.cpu_ms_per_photo, at_most=1.25)
    table.add("missed, small", small.missed)
    table.add("missed, large", large.missed, at_most=small.missed + 0.01)
    return table.exit_status()


if __name__ == "__main__":
    sys.exit(main())
