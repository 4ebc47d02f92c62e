"""The default index by itself, on a million made-up feature sets beside 20,000.

The model is as large as for so many photos. With fewer than 1,536 features a set, its lists are shorter."""

import argparse
import json
import sys

from frame import Table, built, measure, scratch

# What the pairs stage asks at once.
QUERIES = 2048


def run(table: Table, count: int, features: int) -> float:
    """Returns the CPU ms that a set costs in a cold project."""
    driver = built("tests/bench/index-driver")
    with scratch() as folder:
        done = measure([driver, folder, count, features, min(QUERIES, count // 2)])
    figures = json.loads(done.out)
    costs = {
        "training": 1000 * figures["training"] / count,
        "encoding and merging": 1000 * figures["building"] / count,
        "a query among many": 1000 * figures["a query among many"],
    }
    for name, cost in costs.items():
        table.add(f"{count:,}: CPU ms a set, {name}", cost)
    table.add(f"{count:,}: CPU ms, the first of those", 1000 * figures["a first query among many"])
    table.add(f"{count:,}: CPU ms, a lone query", 1000 * figures["a lone query"])
    table.add(f"{count:,}: CPU s to open", figures["opening the model"] + figures["opening the segments"])
    table.add(f"{count:,}: MB of model", figures["model bytes"] / 1e6)
    table.add(f"{count:,}: MB of segments", figures["index bytes"] / 1e6)
    table.add(f"{count:,}: peak MB", done.megabytes, at_most=2000)
    table.add(f"{count:,}: missed", figures["missed"], at_most=0.01)
    return sum(costs.values())


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--counts", type=int, nargs="+", default=[20000, 1000000])
    parser.add_argument("--features", type=int, default=384, help="of each set")
    options = parser.parse_args()

    table = Table(f"The index alone, with {options.features} features a set")
    costs = [run(table, count, options.features) for count in options.counts]
    table.add("time a set, last over first", costs[-1] / costs[0])
    return table.exit_status()


if __name__ == "__main__":
    sys.exit(main())
