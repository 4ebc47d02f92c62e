"""What each job of a cluster run costs: merges and shards in turn on one core, beside an ordinary run."""

import argparse
import resource
import sys
from collections import Counter
from pathlib import Path

from frame import PROGRAM, Measurement, Table, measure, scratch
from photo_sets import generated_scene


def cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def size_of(folder: Path) -> int:
    return sum(file.stat().st_size for file in folder.rglob("*") if file.is_file())


def assets_of(project: Path) -> list[str]:
    return sorted(file.name for file in (project / "assets").rglob("*") if file.is_file())


class Ledger:
    def __init__(self) -> None:
        self.seconds: dict[str, float] = {}
        self.megabytes: dict[str, float] = {}
        self.jobs: Counter[str] = Counter()

    def run(self, job: str, *arguments: str | Path) -> Measurement:
        before = cpu_seconds()
        done = measure([PROGRAM, *arguments, "--threads=1"])
        self.seconds[job] = self.seconds.get(job, 0) + cpu_seconds() - before
        self.megabytes[job] = max(self.megabytes.get(job, 0), done.megabytes)
        self.jobs[job] += 1
        return done


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=500)
    count = parser.parse_args().count
    photos = generated_scene("-n", str(count)) / "images"
    table, ledger, most_handed_over = Table(f"A cluster run of {count:,} photos"), Ledger(), 0

    with scratch() as folder:
        one, many = folder / "one", folder / "many"
        merge = ledger.run("first merge", "merge", photos, "--project", many)
        while merge.out != "0\n":
            phase = merge.err.splitlines()[-1].split(":")[0].lower()
            ledger.run(f"shards, {phase}", "shard", "--project", many, "--shard=0", "--shards=1")
            most_handed_over = max(most_handed_over, size_of(many / "shards"))
            merge = ledger.run(f"merge after {phase}", "merge", photos, "--project", many)
        merged = ledger.run("last job", "pairs", photos, "--project", many).out
        total = sum(ledger.seconds.values())
        expected = ledger.run("one machine", "pairs", photos, "--project", one).out

        for job, seconds in ledger.seconds.items():
            table.add(f"{job} ({ledger.jobs[job]}): ms of CPU a photo", 1000 * seconds / count)
            table.add(f"{job}: peak MB", ledger.megabytes[job])
        table.add("CPU of all jobs over that of one machine", total / ledger.seconds["one machine"])
        table.add("KB of project a photo", size_of(many) / count / 1000)
        table.add("most KB of shards' results a photo", most_handed_over / count / 1000)
        is_same = merged == expected and assets_of(many) == assets_of(one)
        table.check("output and assets", "same" if is_same else "different", "same", is_same)
    return table.exit_status()


if __name__ == "__main__":
    sys.exit(main())
