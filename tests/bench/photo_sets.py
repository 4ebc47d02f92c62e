"""For benchmarks on the photo sets: our pairs, the baseline's, and their scores."""

import argparse
import json
import sys
from collections.abc import Sequence
from pathlib import Path

from frame import CACHE, PROGRAM, Command, Measurement, built, measure, peer_python, scratch, shared


def photos_of(data_set: str) -> Path:
    return shared(f"data/{data_set}/images")


def generated_scene(*options: str) -> Path:
    """A folder with images/ and truth.tsv, made once by visual-index-scene with these options."""
    folder = CACHE / "scenes" / "".join(options).lstrip("-")
    if not (folder / "complete").exists():
        measure([built("src/scene/visual-index-scene"), folder, *options])
        (folder / "complete").touch()
    return folder


def score_against(kind: str, truth: Path, listing: str) -> dict[str, float]:
    """Scores the text of a ranking ("ranked") or of a pair list ("pairs")."""
    with scratch() as folder:
        (folder / "listing").write_text(listing, errors="surrogateescape")
        scored = measure([sys.executable, shared("tools/score"), kind, truth, folder / "listing"])
    return json.loads(scored.out)


def score(kind: str, data_set: str, listing: str) -> dict[str, float]:
    return score_against(kind, shared(f"data/{data_set}/truth.tsv"), listing)


def baseline_pairs(photos: Path, *, timed: bool = True) -> Measurement:
    """The ranking of OpenCV and FAISS put together."""
    # OpenMP's threads spin while they wait: fastest on an idle machine, and many times slower on a busy one.
    env = {} if timed else {"OMP_WAIT_POLICY": "passive"}
    return measure([peer_python(), shared("tools/baseline-pairs"), photos], env)


def our_pairs(photos: Path, project: Path, *options: str, level: str = "") -> Measurement:
    command: Command = [PROGRAM, "pairs", photos, "--project", project, *options]
    return measure(command, {"VISUAL_INDEX_SIMD": level} if level else {})


def cold_pairs(photos: Path, *options: str, level: str = "") -> Measurement:
    with scratch() as folder:
        return our_pairs(photos, folder / "project", *options, level=level)


def set_parser(description: str | None, sets: Sequence[str]) -> argparse.ArgumentParser:
    """A command line that takes the names of data sets."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("sets", nargs="*", default=sets, metavar="SET", help=f"default: {' '.join(sets)}")
    return parser
