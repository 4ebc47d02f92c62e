"""OpenCV's side of the orb benchmark. It runs in the peers' Python.

flann_peer.py extract PHOTOS FILE   writes each photo's first 512 ORB descriptors after their count (u32)
flann_peer.py search FILE           prints the seconds that FLANN's LSH takes to answer all of them
"""

import sys
import time
from pathlib import Path

import cv2
import numpy as np

SAMPLE, ROW = 512, 32
FLANN_INDEX_LSH = 6


def extract(photos: Path, out: Path) -> None:
    with out.open("wb") as file:
        for photo in sorted(photos.iterdir()):
            grey = cv2.imread(str(photo), cv2.IMREAD_GRAYSCALE)
            _, rows = cv2.ORB_create(1000).detectAndCompute(grey, None)
            sample = b"" if rows is None else rows[:SAMPLE].tobytes()
            file.write((len(sample) // ROW).to_bytes(4, "little") + sample)


def search(path: Path) -> float:
    """In FLANN's favour: its index is built beforehand, it finds one neighbour besides the query itself, and
    nobody counts votes or makes match objects."""
    sets = []
    with path.open("rb") as file:
        while count := file.read(4):
            sample = file.read(int.from_bytes(count, "little") * ROW)
            sets.append(np.frombuffer(sample, np.uint8).reshape(-1, ROW))
    settings = {"algorithm": FLANN_INDEX_LSH, "table_number": 6, "key_size": 24, "multi_probe_level": 0}
    everything = np.concatenate(sets)
    index = cv2.flann_Index(everything, settings)
    start = time.perf_counter()
    for rows in sets:
        if len(rows) > 0:
            index.knnSearch(rows, 2, params={})
    return time.perf_counter() - start


if sys.argv[1] == "extract":
    extract(Path(sys.argv[2]), Path(sys.argv[3]))
else:
    print(search(Path(sys.argv[2])))
