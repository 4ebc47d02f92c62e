"""Closes a test run with its totals. A case counts once, and passes only if it did in every build."""

import argparse
import json
import re
import sys
from collections import Counter
from collections.abc import Iterator
from enum import IntEnum
from pathlib import Path

TAP_CASE = re.compile(r"^(not )?ok \d+ (\S+)(.*# SKIP)?", re.MULTILINE)


class Outcome(IntEnum):
    SKIPPED = 0
    PASSED = 1
    FAILED = 2


def read_cases(log: Path) -> Iterator[tuple[str, Outcome]]:
    for line in log.read_text().splitlines():
        program = json.loads(line)
        cases = TAP_CASE.findall(program["stdout"])
        for failed, name, skipped in cases:
            outcome = Outcome.FAILED if failed else Outcome.SKIPPED if skipped else Outcome.PASSED
            yield f"{program['name']} {name}", outcome
        # A crash, a leak or a timeout names no case.
        if program["result"] not in ("OK", "SKIP") and not any(failed for failed, _, _ in cases):
            yield program["name"], Outcome.FAILED


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--logs", nargs="*", type=Path, default=[], help="Meson's testlog.json files")
    parser.add_argument("--failed-stages", nargs="*", default=[])
    options = parser.parse_args()

    outcomes: dict[str, Outcome] = {}
    for log in filter(Path.exists, options.logs):
        for name, outcome in read_cases(log):
            outcomes[name] = max(outcome, outcomes.get(name, outcome))
    totals = Counter(outcomes.values())
    for name in [name for name, outcome in outcomes.items() if outcome == Outcome.FAILED]:
        print("Failed test:", name)
    for stage in options.failed_stages:
        print("Failed stage:", stage)

    # A linter or a compiler can fail with no test failing.
    failed = max(totals[Outcome.FAILED], len(options.failed_stages))
    skipped = f", {totals[Outcome.SKIPPED]} skipped" if totals[Outcome.SKIPPED] else ""
    print(f"{totals[Outcome.PASSED]} passed, {failed} failed{skipped}")
    return 0 if outcomes and not failed else 1


if __name__ == "__main__":
    sys.exit(main())
