"""The store under 200 kills, several writers at once, and a fault in each of its file operations."""

import argparse
import re
import sys
from pathlib import Path

from frame import PROGRAM, ROOT, Table, built, measure, scratch

sys.path.append(str(Path(__file__).resolve().parents[1]))

from support.disturbed_runs import JOBS, PHOTOS_PER_STEP, disturb  # noqa: E402


def kills(table: Table) -> None:
    with scratch() as folder:
        programs = [PROGRAM, built("src/scene/visual-index-scene")]
        tally = disturb(programs, folder, kills=200 // len(JOBS), races=5, seed=2)
    for fault in tally.faults:
        print(fault, file=sys.stderr)
    table.add("Kills", tally.kills, at_least=200)
    table.add("Races of three writers, a check and a query", tally.races)
    table.add("Outcomes that differ from an undisturbed run's", len(tally.faults), at_most=0)
    for job in JOBS:
        repeated = tally.most_repeated[job.name]
        table.add(f"{job.name}: most files written again", repeated["files"], at_most=job.files_per_step)
        table.add(f"{job.name}: most photos read again", repeated["photos"], at_most=PHOTOS_PER_STEP)


def faults(table: Table) -> None:
    """The test ends the benchmark at the first fault that the project does not survive."""
    report = measure([built("tests/test-faults"), "-m", "thorough"], {"SOURCE_ROOT": str(ROOT)}).out
    for work, count in re.findall(r"^# (\S+): (\d+) faults", report, re.MULTILINE):
        table.add(f"Faults survived: {work}", int(count), at_least=1)


def main() -> int:
    parts = {"kills": kills, "faults": faults}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=parts)
    only = parser.parse_args().only
    table = Table("The store")
    for name, part in parts.items():
        if only in (None, name):
            part(table)
    return table.exit_status()


if __name__ == "__main__":
    sys.exit(main())
