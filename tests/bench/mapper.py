"""Whether COLMAP's mapper registers as many photos from our pairs as from every pair that matches."""

import sys

from colmap_peer import Pair, registered
from frame import Table, shared
from photo_sets import cold_pairs, photos_of, set_parser

SETS = ["seneca", "south-building"]


def pairs_in(listing: str) -> list[Pair]:
    return [(words[0], words[1]) for words in map(str.split, listing.splitlines())]


def main() -> int:
    sets = set_parser(__doc__, SETS).parse_args().sets
    table = Table("Photos in the largest model of COLMAP's mapper")
    for name in sets:
        photos = len(list(photos_of(name).iterdir()))
        truth = pairs_in(shared(f"data/{name}/truth.tsv").read_text())
        ours = pairs_in(cold_pairs(photos_of(name)).out)
        table.add(f"{name}: our share of all pairs", len(ours) / (photos * (photos - 1) / 2), at_most=0.25)
        most = registered(name, truth)
        table.add(f"{name}: of {photos} photos, from {len(truth)} true pairs", most)
        table.add(f"{name}: from our {len(ours)} pairs", registered(name, ours), at_least=0.99 * most)
    return table.exit_status()


if __name__ == "__main__":
    sys.exit(main())
