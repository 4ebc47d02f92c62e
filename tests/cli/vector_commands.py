"""Runs visual-index in a scratch folder, on arrays."""

import subprocess
import tempfile
import unittest
from pathlib import Path

import numpy as np
from support.doc_snippets import environment


def clusters(count, dim, seed):
    centres = np.random.default_rng(dim).standard_normal((30, dim))
    random = np.random.default_rng(seed)
    return (centres[random.integers(30, size=count)] + random.standard_normal((count, dim)) / 2).astype("f4")


def as_vecs(array):
    return b"".join(np.int32(len(row)).tobytes() + row.tobytes() for row in array)


class CommandCase(unittest.TestCase):
    launcher = []

    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def start(self, *arguments, **variables):
        return subprocess.Popen(
            [*self.launcher, "visual-index", *map(str, arguments)],
            cwd=self.folder,
            env=environment(self.folder, variables),
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )

    def run_program(self, *arguments, status=0, **variables):
        process = self.start(*arguments, **variables)
        out, err = process.communicate()
        self.assertEqual(process.returncode, status, err)
        return out, err

    def vectors(self, *arguments, **keywords):
        return self.run_program("vectors", *arguments, **keywords)[1]

    def save(self, name, array):
        np.save(self.folder / name, array)
        return name

    def read(self, name):
        return (self.folder / name).read_bytes()

    def search(self, index, queries, *options):
        outputs = "-o", "ids.npy", "--distances", "distances.npy"
        self.vectors("search", index, self.save("queries.npy", queries), *outputs, *options)
        return np.load(self.folder / "distances.npy"), np.load(self.folder / "ids.npy")
