"""The whole job on 12-megapixel camera JPEGs, beside only decoding them at a reduced scale."""

import argparse
import random
import sys
from collections import defaultdict
from pathlib import Path
from statistics import mean, median

from frame import CACHE, Measurement, Table, built, measure, shared, simd_levels
from photo_sets import cold_pairs

# This keeps the size of the camera's files, which is what decoding time depends on.
QUALITY = 96


def distinct_photos(count: int) -> Path:
    """Rolls each of the few camera files round by large steps, since copies would be extracted only once."""
    folder = CACHE / f"full-size-{count}"
    if not (folder / "complete").exists():
        originals = sorted(shared("data/full-size").glob("*.jpg"))
        offsets = [(x, y) for x in range(0, 4000, 80) for y in range(0, 3000, 80)]
        folder.mkdir(parents=True, exist_ok=True)
        for number, (x, y) in enumerate(random.Random(0).sample(offsets, count)):
            target = f"{folder}/{number:04}.jpg[Q={QUALITY}]"
            measure(["vips", "wrap", originals[number % len(originals)], target, "--x", x, "--y", y])
        (folder / "complete").touch()
    return folder


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=60, help="how many photos")
    parser.add_argument("--rounds", type=int, default=3, help="a time is the median of this many runs")
    options = parser.parse_args()

    decoder = built("tests/bench/decode-only")
    folder = distinct_photos(options.count)
    photos = sorted(folder.glob("*.jpg"))
    megabytes = mean(len(photo.read_bytes()) for photo in photos) / 1e6
    runs: dict[str, list[Measurement]] = defaultdict(list)
    for _ in range(options.rounds):
        runs["quarter"].append(measure([decoder, 4, *photos]))
        runs["eighth"].append(measure([decoder, 8, *photos]))
        runs["ours"].append(cold_pairs(folder))
        if "avx2" in simd_levels():
            runs["avx2"].append(cold_pairs(folder, level="avx2"))
    seconds = {who: median(one.seconds for one in each) for who, each in runs.items()}

    table = Table(f"{len(photos)} JPEGs of 12 megapixels and {megabytes:.1f} MB")
    table.add("seconds, libjpeg-turbo alone at 1/4 scale", seconds["quarter"])
    table.add("seconds, libjpeg-turbo alone at 1/8 scale", seconds["eighth"])
    table.add("seconds, from a cold project to pairs", seconds["ours"])
    floor = min(seconds["quarter"], seconds["eighth"])
    table.add("times the faster decoding", seconds["ours"] / floor, at_most=2)
    if "avx2" in seconds:
        table.add("the same with AVX2 forced", seconds["avx2"] / floor)
    table.add("peak MB", max(one.megabytes for one in runs["ours"]))
    return table.exit_status()


if __name__ == "__main__":
    sys.exit(main())
