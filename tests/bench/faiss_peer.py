"""Times FAISS as vector-driver.c times us. It runs in the peers' Python, with OMP_NUM_THREADS set.

  faiss_peer.py build THREADS BASE INDEX FACTORY
  faiss_peer.py batch|single THREADS INDEX QUERIES NEAREST COUNT K NPROBE...

An INDEX that ends in .npy is searched with IndexFlatL2.
"""

import ctypes
import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import faiss
import numpy as np

LEAST_SECONDS = 0.25
# Python's cost of a call is as large as a fast query's, so single queries loop in C++.
LOOP = """
#include <faiss/Index.h>
extern "C" void each (const faiss::Index *index, long n, const float *x, long k, float *values, int64_t *ids)
{
  for (long i = 0; i < n; i++)
    index->search (1, x + i * index->d, k, values + i * k, ids + i * k);
}
"""


def compile_loop() -> Callable[..., None]:
    with tempfile.NamedTemporaryFile(suffix=".so") as library:
        command = ["g++", "-O2", "-shared", "-fPIC", f"-I{sys.prefix}/include", "-xc++", "-"]
        subprocess.run([*command, "-o", library.name], input=LOOP, text=True, check=True)
        each = ctypes.CDLL(library.name).each
    each.argtypes = [ctypes.c_void_p, ctypes.c_long] * 2 + [ctypes.c_void_p] * 2
    return each


def clock_for(threads: int) -> Callable[[], float]:
    return time.process_time if threads == 1 else time.perf_counter


def build(threads: int, base_path: str, path: str, factory: str) -> None:
    base = np.load(base_path)
    index = faiss.index_factory(base.shape[1], factory)
    clock = clock_for(threads)
    start = clock()
    index.train(base)
    trained = clock()
    index.add(base)
    print(json.dumps({"train": trained - start, "add": clock() - trained}))
    faiss.write_index(index, path)


def search(mode: str, threads: int, path: str, queries_path: str, nearest_path: str, *numbers: str) -> None:
    count, k, *nprobes = map(int, numbers)
    queries, nearest = np.load(queries_path)[:count], np.load(nearest_path)[:count]
    if path.endswith(".npy"):
        index = faiss.IndexFlatL2(queries.shape[1])
        index.add(np.load(path, mmap_mode="r"))
    else:
        index = faiss.read_index(path)
    values, ids = np.zeros((count, k), np.float32), np.zeros((count, k), np.int64)
    each = compile_loop() if mode == "single" else None
    clock = clock_for(threads)

    def call(caller: int) -> None:
        if each is None:
            index.search(queries, k, D=values, I=ids)
            return
        first, end = caller * count // threads, (caller + 1) * count // threads
        own = [array[first:].ctypes.data for array in (queries, values, ids)]
        each(int(index.this), end - first, own[0], k, own[1], own[2])

    with ThreadPoolExecutor(threads if each else 1) as callers:
        for nprobe in nprobes:
            if nprobe > 0:
                index.nprobe = nprobe
            times: list[float] = []
            while sum(times) < LEAST_SECONDS:
                start = clock()
                list(callers.map(call, range(threads if each else 1)))
                times.append(clock() - start)
            print(json.dumps({"rate": count / min(times), "recall": (ids == nearest).any(axis=1).mean()}))


if sys.argv[1] == "build":
    build(int(sys.argv[2]), *sys.argv[3:])
else:
    search(sys.argv[1], int(sys.argv[2]), *sys.argv[3:])
