"""A generated survey of 50,000 photos beside one of 5,000: time, memory, size, an addition and queries."""

import argparse
import shutil
import sys
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from frame import CACHE, Table, built, measure, scratch
from photo_sets import generated_scene, our_pairs, score_against

HELD_OUT = 20


@dataclass(frozen=True)
class Figures:
    ms_per_photo: float
    missed: float


def read_through(file: Path) -> None:
    """Brings it into the page cache, which some virtual machines empty unasked."""
    if file.is_file():
        with file.open("rb") as stream:
            while stream.read(1 << 20):
                pass


def survey(table: Table, count: int, keep: bool) -> Figures:
    scene = generated_scene("-n", str(count))
    files = sorted((scene / "images").iterdir())
    held = files[count // HELD_OUT // 2::count // HELD_OUT]
    with scratch() as folder:
        place = CACHE / f"scale-{count}" if keep else folder
        photos, project, output = place / "photos", place / "project", str(folder / "output")
        for old in photos, project:
            shutil.rmtree(old, ignore_errors=True)
        photos.mkdir(parents=True)
        for file in set(files) - set(held):
            (photos / file.name).symlink_to(file)

        cold = our_pairs(photos, project, "-o", output)
        size = sum(file.stat().st_size for file in project.rglob("*") if file.is_file())
        table.add(f"{count:,}: seconds, from a cold project", cold.seconds)
        table.add(f"{count:,}: peak MB", cold.megabytes, at_most=2000)
        table.add(f"{count:,}: KB of project a photo", size / count / 1000, at_most=200)
        table.add(f"{count:,}: seconds, rerun", our_pairs(photos, project, "-o", output).seconds)

        for file in project.rglob("*"):
            read_through(file)
        queries = measure([built("tests/bench/query-driver"), project, *held]).out.split()
        table.add(f"{count:,}: ms a query, median", median(map(float, queries[::2])), at_most=50)
        table.add(f"{count:,}: fewest neighbours of a query", min(map(int, queries[1::2])), at_least=1)

        additions = []
        for file in held[:3]:
            (photos / file.name).symlink_to(file)
            additions.append(our_pairs(photos, project, "-o", output).seconds)
        table.add(f"{count:,}: seconds to add and pair one photo", median(additions), at_most=2)

        for file in held[3:]:
            (photos / file.name).symlink_to(file)
        ranking = our_pairs(photos, project, "--format", "ranked", "-k", "40").out
    missed = score_against("ranked", scene / "truth.tsv", ranking)["missed"]
    return Figures(1000 * cold.seconds / count, missed)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--small", type=int, default=5000)
    parser.add_argument("--large", type=int, default=50000)
    parser.add_argument("--keep", action="store_true", help="leave the projects in the cache, for profiling")
    options = parser.parse_args()

    table = Table("Scale")
    small, large = survey(table, options.small, options.keep), survey(table, options.large, options.keep)
    table.add("time a photo, large over small", large.ms_per_photo / small.ms_per_photo, at_most=1.5)
    table.add("missed, small", small.missed)
    table.add("missed, large", large.missed, at_most=small.missed + 0.01)
    return table.exit_status()


if __name__ == "__main__":
    sys.exit(main())
