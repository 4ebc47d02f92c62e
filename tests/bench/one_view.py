"""Thousands of frames of one view: a generated loop that stops at a place which it later passes again."""

import argparse
import json
import re
import sys
from pathlib import Path

from frame import Table, measure, peer_python, scratch
from photo_sets import cold_pairs, generated_scene, our_pairs
from selection import closed_frames

KINDS = ["fixed", "passer-by", "hovering"]
FLIGHT = 160
STOP = 10


def run(table: Table, scene: Path, flight_seconds: float, kind: str, count: int) -> float:
    """Returns the CPU milliseconds that a frame of the stop adds."""
    flight = sorted((scene / "images").iterdir())
    with scratch() as folder:
        (photos := folder / "photos").mkdir()
        for file in flight:
            (photos / file.name).symlink_to(file)
        maker = Path(__file__).with_name("one_view_frames.py")
        measure([peer_python(), maker, kind, count, flight[STOP], flight[FLIGHT // 2], photos])
        cold = our_pairs(photos, folder / "project", "--format", "json")

    result, label = json.loads(cold.out), f"{kind}, {count:,} frames"
    # A frame of the stop stands for the one that it shows.
    pairs = [[re.sub(r"x\d+", "", pair[end]) for end in ("first", "second")] for pair in result["pairs"]]
    closed, closing = closed_frames(scene / "closures.tsv", pairs)
    copies = sum(pair["reason"] == "copy" for pair in result["pairs"])
    milliseconds = 1000 * (cold.cpu_seconds - flight_seconds) / count
    table.add(f"{label}: CPU ms a frame", milliseconds)
    table.add(f"{label}: peak MB", cold.megabytes)
    table.add(f"{label}: groups and isolated photos", result["groups"] + result["isolated"], at_most=1)
    table.add(f"{label}: frames of {closing} with a closing pair", closed, at_least=closing)
    table.add(f"{label}: duplicates", copies, at_least=0.99 * count if kind == "fixed" else None)
    return milliseconds


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kinds", nargs="*", default=KINDS, metavar="KIND", help=f"default: {' '.join(KINDS)}")
    parser.add_argument("--small", type=int, default=250)
    parser.add_argument("--large", type=int, default=4000)
    options = parser.parse_args()

    table = Table("Frames of one view")
    scene = generated_scene("-n", str(FLIGHT), "--kind", "loop", "--no-gps", "--no-time")
    alone = cold_pairs(scene / "images", "--format", "json").cpu_seconds
    for kind in options.kinds:
        small, large = (run(table, scene, alone, kind, count) for count in (options.small, options.large))
        table.add(f"{kind}: time a frame, large over small", large / small, at_most=1.25)
    return table.exit_status()


if __name__ == "__main__":
    sys.exit(main())
