"""The selected pairs: how many are useful, whether the strong ones are there, and whether loops close."""

import sys
from pathlib import Path

from frame import Table, shared
from photo_sets import baseline_pairs, cold_pairs, generated_scene, photos_of, score, set_parser

SETS = ["seneca", "south-building", "liberty", "loop"]
LOOP_K = 5


def scene(table: Table, name: str) -> None:
    photos = len(list(photos_of(name).iterdir()))
    scores = score("pairs", name, cold_pairs(photos_of(name)).out)
    table.add(f"{name}: pairs", scores["pairs"])
    table.add(f"{name}: share of all possible pairs", scores["pairs"] / (photos * (photos - 1) / 2))
    table.add(f"{name}: useful", scores["useful"], at_least=0.9)
    table.add(f"{name}: strong", scores["strong"], at_least=0.985)
    table.add(f"{name}: pieces", scores["pieces"], at_most=scores["true_pieces"])


def best_of_ranking(ranking: str, k: int) -> list[list[str]]:
    best: dict[str, list[list[str]]] = {}
    for line in ranking.splitlines():
        pair = line.split("\t")[:2]
        best.setdefault(pair[0], []).append(pair)
    return [pair for pairs in best.values() for pair in pairs[:k]]


def closed_frames(closures: Path, pairs: list[list[str]]) -> tuple[int, int]:
    """How many frames of the second lap have one of their closing pairs, and how many there are."""
    closing = [line.split()[:2] for line in closures.read_text().splitlines()]
    listed = {frozenset(pair) for pair in pairs}
    closed = {frame for frame, earlier in closing if frozenset((frame, earlier)) in listed}
    return len(closed), len({frame for frame, _ in closing})


def loop_pairs(photos: Path) -> list[list[str]]:
    return [line.split() for line in cold_pairs(photos, "-k", str(LOOP_K)).out.splitlines()]


def loop(table: Table) -> None:
    closures = shared("data/loop/closures.txt")
    theirs = best_of_ranking(baseline_pairs(photos_of("loop"), timed=False).out, LOOP_K)
    closed, closing = closed_frames(closures, loop_pairs(photos_of("loop")))
    table.add(f"loop: frames of {closing} with a closing pair, baseline", closed_frames(closures, theirs)[0])
    table.add(f"loop: frames of {closing} with a closing pair", closed, at_least=closing - 1)

    film = generated_scene("-n", "1200", "--kind", "loop", "--no-gps")
    closed, closing = closed_frames(film / "closures.tsv", loop_pairs(film / "images"))
    table.add(f"generated loop: frames of {closing} with a closing pair", closed, at_least=closing * 43 / 44)


def main() -> int:
    sets = set_parser(__doc__, SETS).parse_args().sets
    table = Table("Selected pairs")
    for name in sets:
        if name == "loop":
            loop(table)
        else:
            scene(table, name)
    return table.exit_status()


if __name__ == "__main__":
    sys.exit(main())
