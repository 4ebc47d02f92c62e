"""The planner alone, on made-up surveys: its time, memory and loads of sets for each photo."""

import argparse
import sys

from frame import Table, built, measure


def survey(table: Table, count: int) -> tuple[float, float]:
    """Returns the CPU microseconds a photo, and the loads."""
    run = measure([built("tests/bench/planner-driver"), count])
    pairs, groups, seconds, loads = map(float, run.out.split())
    table.add(f"{count:,}: pairs a photo", pairs / count)
    table.add(f"{count:,}: groups", groups, at_most=1)
    table.add(f"{count:,}: peak bytes a photo", run.megabytes * 1e6 / count, at_most=4200)
    table.add(f"{count:,}: CPU microseconds a photo", 1e6 * seconds / count)
    table.add(f"{count:,}: loads of each set", loads / count)
    return 1e6 * seconds / count, loads / count


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--small", type=int, default=20_000)
    parser.add_argument("--large", type=int, default=1_000_000)
    options = parser.parse_args()

    table = Table("The planner")
    small, large = survey(table, options.small), survey(table, options.large)
    table.add("time a photo, large over small", large[0] / small[0])
    table.add("loads, large over small", large[1] / small[1], at_most=1.1)
    return table.exit_status()


if __name__ == "__main__":
    sys.exit(main())
