"""From a COLMAP database to pairs, beside vocab_tree_retriever with a tree trained on that database."""

import re
import statistics
import sys

from colmap_peer import colmap, features, vocabulary_tree
from frame import Table
from photo_sets import cold_pairs, score, set_parser

SETS = ["liberty"]
K = 40
ROUNDS = 3


def ranking_in(log: str) -> str:
    """The retriever prints each query, then its candidates, among them the query itself."""
    lines = []
    for block in log.split("Querying for image ")[1:]:
        query = block.split(" [")[0]
        candidates = re.findall(r"image_name=(.*), score=", block)
        lines += [f"{query}\t{name}\n" for name in candidates if name != query]
    return "".join(lines)


def main() -> int:
    sets = set_parser(__doc__, SETS).parse_args().sets
    table = Table("From a COLMAP database to pairs")
    for name in sets:
        database = features(name)
        tree = vocabulary_tree(name)
        ranking = cold_pairs(database, "-k", str(K), "--format", "ranked")
        seconds = statistics.median(cold_pairs(database).seconds for _ in range(ROUNDS))
        theirs = colmap("vocab_tree_retriever", database_path=database, vocab_tree_path=tree,
                        num_images=K + 1, num_images_after_verification=K + 1)
        missed = score("ranked", name, ranking_in(theirs.out))["missed"]
        table.add(f"{name}: vocabulary tree, seconds", theirs.seconds)
        table.add(f"{name}: seconds to pairs", seconds)
        table.add(f"{name}: seconds to a ranking of {K}", ranking.seconds)
        table.add(f"{name}: times faster to pairs", theirs.seconds / seconds, at_least=30)
        table.add(f"{name}: vocabulary tree, missed", missed)
        table.add(f"{name}: missed", score("ranked", name, ranking.out)["missed"], at_most=missed / 2)
    return table.exit_status()


if __name__ == "__main__":
    sys.exit(main())
