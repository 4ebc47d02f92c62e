"""From a folder to pairs: quality, speed, reruns and sameness, beside OpenCV and FAISS."""

import random
import shutil
import sys
from collections import defaultdict
from functools import partial
from pathlib import Path
from statistics import median

from frame import Measurement, Table, scratch, simd_levels
from photo_sets import baseline_pairs, cold_pairs, our_pairs, photos_of, score, set_parser

SETS = ["seneca", "south-building", "liberty", "ukbench"]
PARTS = ["quality", "speed", "updates", "sameness"]
RANKED = ["--format", "ranked", "-k", "40"]


def missed(name: str, ranking: Measurement) -> float:
    return score("ranked", name, ranking.out)["missed"]


def quality(table: Table, name: str) -> None:
    theirs = missed(name, baseline_pairs(photos_of(name), timed=False))
    table.add(f"{name}: missed, baseline", theirs)
    table.add(f"{name}: missed", missed(name, cold_pairs(photos_of(name), *RANKED)), at_most=theirs / 3)


def speed(table: Table, name: str, rounds: int) -> None:
    """Both sides make the ranking that `quality` scores."""
    photos = photos_of(name)
    for photo in photos.iterdir():
        photo.read_bytes()
    best = simd_levels()[-1]
    main_level = "avx2" if "avx2" in simd_levels() else best
    runs: dict[str, list[Measurement]] = defaultdict(list)
    # In turns, so that a busy moment of the machine falls on all alike.
    for _ in range(rounds):
        runs["baseline"].append(baseline_pairs(photos))
        for level in dict.fromkeys([main_level, best]):
            runs[level].append(cold_pairs(photos, *RANKED, level=level))
    seconds = {who: median(one.seconds for one in each) for who, each in runs.items()}
    cpu_seconds = {who: median(one.cpu_seconds for one in each) for who, each in runs.items()}
    for who in runs:
        table.add(f"{name}, {who}: seconds", seconds[who])
        table.add(f"{name}, {who}: CPU seconds", cpu_seconds[who])
        if who != "baseline":
            table.add(f"{name}, {who}: times the baseline's speed", seconds["baseline"] / seconds[who],
                      at_least=6 if who == main_level else None)
    table.add(f"{name}: peak MB", max(one.megabytes for one in runs[main_level]), at_most=300)


def grow(name: str, added: list[Path]) -> tuple[float, float]:
    """The seconds that adding these photos to a project of the others takes, and `missed` after it."""
    with scratch() as folder:
        photos, project = folder / "photos", folder / "project"
        photos.mkdir()
        for photo in set(photos_of(name).iterdir()) - set(added):
            shutil.copy2(photo, photos)
        our_pairs(photos, project)
        for photo in added:
            shutil.copy2(photo, photos)
        return our_pairs(photos, project).seconds, missed(name, our_pairs(photos, project, *RANKED))


def updates(table: Table, name: str, rounds: int) -> None:
    photos = photos_of(name)
    firsts, reruns = [], []
    for _ in range(rounds):
        with scratch() as folder:
            firsts.append(our_pairs(photos, folder / "project").seconds)
            reruns.append(our_pairs(photos, folder / "project").seconds)
    table.add(f"{name}: rerun, share of a cold run", median(reruns) / median(firsts), at_most=0.1)

    fresh = missed(name, cold_pairs(photos, *RANKED))
    files = sorted(photos.iterdir())
    # An eleventh of all is 10 % more than the rest.
    count = round(len(files) / 11)
    for which, added in ("last", files[-count:]), ("scattered", random.Random(0).sample(files, count)):
        seconds, misses = zip(*(grow(name, added) for _ in range(rounds)))
        label = f"{name}: 10 % more ({which})"
        table.add(f"{label}, share of a cold run", median(seconds) / median(firsts), at_most=1 / 3)
        table.add(f"{label}, extra missed", max(misses) - fresh, at_most=0.01)


def sameness(table: Table, name: str) -> None:
    def outputs(threads: str, level: str = "") -> list[str]:
        with scratch() as folder:
            run = partial(our_pairs, photos_of(name), folder / "project", "--threads", threads, level=level)
            return [run().out, run(*RANKED).out]

    expected = outputs("1")
    for level in simd_levels():
        same = all(expected) and outputs("2", level) == expected
        figure = f"{name}: {level} on 2 threads against 1 thread"
        table.check(figure, "same" if same else "differs", "same", same)


def main() -> int:
    parser = set_parser(__doc__, SETS)
    parser.add_argument("--only", action="append", choices=PARTS, help="measure this part alone")
    parser.add_argument("--rounds", type=int, default=3, help="a time is the median of this many runs")
    options = parser.parse_args()
    parts = options.only or PARTS

    table = Table("From a folder to pairs")
    for name in options.sets:
        if "quality" in parts:
            quality(table, name)
        if "speed" in parts:
            speed(table, name, options.rounds)
        if "updates" in parts:
            updates(table, name, options.rounds)
        if "sameness" in parts:
            sameness(table, name)
    return table.exit_status()


if __name__ == "__main__":
    sys.exit(main())
