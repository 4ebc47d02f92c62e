"""orb-lsh: the bytes of a second reading of its definition, its speed beside FLANN's, and 50,000 sets."""

import argparse
import json
import statistics
import sys
from pathlib import Path
from typing import Any

from frame import PROGRAM, Command, Table, built, measure, peer_python, scratch, shared
from photo_sets import cold_pairs, our_pairs, photos_of, score

RANKING = ["--method", "orb-lsh", "--format", "ranked", "-k", "40"]
FEW_FILES: Command = ["prlimit", "--nofile=64"]
FLANN = Path(__file__).with_name("flann_peer.py")


def drive(*words: str | int | Path) -> dict[str, Any]:
    run = measure([*FEW_FILES, built("tests/bench/orb-driver"), *words])
    return json.loads(run.out) | {"megabytes": run.megabytes}


def extract_rows(folder: Path) -> Path:
    measure([peer_python(), FLANN, "extract", photos_of("seneca"), folder / "rows"])
    return folder / "rows"


def sample(table: Table, folder: Path) -> None:
    out, project = folder / "sample", folder / "project"
    measure([peer_python(), shared("tools/make-lardon3d-sample"), photos_of("seneca"), out])
    ours = our_pairs(out / "project", project, *RANKING, "--no-verify").out
    expected = (out / "ranked.tsv").read_text()
    table.check("Lardon3D sample: lines of the ranking", ours.count("\n"), "same bytes", ours == expected)
    segments = sorted(path.name for path in project.glob("assets/visual-index/*/*"))
    same = segments == sorted((out / "segments.txt").read_text().split())
    table.check("Lardon3D sample: segments", len(segments), "same hash", same)


def flann(table: Table, folder: Path) -> None:
    rows = extract_rows(folder)
    count = drive("store", rows, folder / "project")["sets"]
    runs = [drive("query", folder / "project", count, 1) for _ in range(3)]
    ours = min(sum(run["queries"]) for run in runs)
    theirs = min(float(measure([peer_python(), FLANN, "search", rows]).out) for _ in range(3))
    table.add("seneca: opening the index, ms", 1000 * min(run["open"] for run in runs))
    table.add("seneca: all queries, ms", 1000 * ours)
    table.add("seneca: all queries by FLANN, ms", 1000 * theirs)
    table.add("seneca: times faster than FLANN", theirs / ours, at_least=5)


def scale(table: Table, folder: Path) -> None:
    project, count = folder / "project", 50000
    rows = extract_rows(folder)
    # The second update leaves version 1 segments beside the first one's base.
    bulk = drive("store", rows, project, count - 1000)
    stored = drive("store", rows, project, count)
    table.add("Sets indexed under 64 open files", stored["sets"], at_least=count)
    table.add("Updates, with their own compactions, s", bulk["update"] + stored["update"])
    table.add("Peak memory of import and update, MB", max(bulk["megabytes"], stored["megabytes"]))
    before = drive("query", project, count, count // 200)
    table.add(f"Median query on {stored['segments']} files, ms", 1000 * statistics.median(before["queries"]))
    table.add("Compaction, s", measure([*FEW_FILES, PROGRAM, "compact", "--project", project]).seconds)
    size = sum(path.stat().st_size for path in project.glob("assets/visual-index/*/*"))
    table.add("Base, KB a set", size / count / 1000)
    after = drive("query", project, count, count // 200)
    table.add("Opening the index, ms", 1000 * after["open"])
    table.add("Median query after compaction, ms", 1000 * statistics.median(after["queries"]), at_most=5)
    table.add("Slowest query, ms", 1000 * max(after["queries"]))
    table.add("Peak memory of the queries, MB", after["megabytes"])
    unchanged = after["answers"] == before["answers"]
    table.check("Candidates after compaction", after["candidates"], "as before", unchanged)


def quality(table: Table, folder: Path) -> None:
    for name in ["seneca", "south-building", "liberty", "ukbench"]:
        for label, options in [("the index alone", [*RANKING, "--no-verify"]), ("checked", RANKING)]:
            ranking = cold_pairs(photos_of(name), *options).out
            table.add(f"{name}: missed, {label}", score("ranked", name, ranking)["missed"])


def main() -> int:
    parts = {part.__name__: part for part in [sample, flann, scale, quality]}
    parser = argparse.ArgumentParser(prog="./dev bench orb", description=__doc__)
    parser.add_argument("--only", choices=parts)
    only = parser.parse_args().only
    table = Table("orb-lsh")
    for name in [only] if only else parts:
        with scratch() as folder:
            parts[name](table, folder)
    return table.exit_status()


if __name__ == "__main__":
    sys.exit(main())
