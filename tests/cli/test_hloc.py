"""hloc's HDF5 files: those that `match --hloc` writes, and local features as an input."""

import shutil

import h5py
import numpy as np
from numpy.testing import assert_allclose, assert_array_equal
from support.colmap_rows import query, read_keypoints, read_matches
from support.doc_snippets import run
from vector_commands import CommandCase

NAMES = [f"db/{number}.jpg" for number in range(4)]


def read_hloc_matches(folder):
    """By the names of pairs.txt, as hloc's import_matches() does."""
    found = {}
    with h5py.File(folder / "matches.h5") as file:
        for pair in map(str.split, (folder / "pairs.txt").read_text().splitlines()):
            group = file["/".join(name.replace("/", "-") for name in pair)]
            partners = group["matches0"][:]
            assert_array_equal(group["matching_scores0"], partners != -1)
            found[tuple(pair)] = np.c_[np.flatnonzero(partners != -1), partners[partners != -1]]
    return found


def as_sets(matches):
    return {pair: set(map(tuple, rows.tolist())) for pair, rows in matches.items()}


class Writing(CommandCase):
    def setUp(self):
        super().setUp()
        run(["visual-index-scene", ".", "-n", "3", "--size", "320x240", "--turned"], self.folder)
        (self.folder / "photos").mkdir()
        (self.folder / "images").rename(self.folder / "photos/é")

    def test_the_files_hold_the_rows_of_the_database_and_can_be_read_again(self):
        self.run_program("match", "photos", "--hloc", "out/sfm", "-o", "database.db")
        out, database = self.folder / "out/sfm", self.folder / "database.db"
        matches = read_hloc_matches(out)
        self.assertGreaterEqual(len(matches), 2)
        self.assertEqual(as_sets(matches), as_sets(read_matches(database)))
        sizes = query(database, "SELECT name, width, height FROM images JOIN cameras USING (camera_id)")
        with h5py.File(out / "features.h5") as file:
            for name, *size in sizes:
                assert_allclose(file[name]["keypoints"][:] + 0.5, read_keypoints(database)[name], atol=1e-4)
                assert_array_equal(file[name]["image_size"], size)
                lengths = np.linalg.norm(file[name]["descriptors"][:].astype("f4"), axis=0)
                assert_allclose(lengths, 1, atol=2e-3)

        self.launcher = ["env", "HDF5_USE_FILE_LOCKING=TRUE"]
        self.run_program("match", "photos", "--hloc", "again", "--threads", 1)
        for name in "features.h5", "matches.h5", "pairs.txt":
            self.assertEqual(self.read(f"again/{name}"), self.read(f"out/sfm/{name}"))

        self.run_program("match", "again/features.h5", "--hloc", "again")
        self.assertEqual(self.read("again/features.h5"), self.read("out/sfm/features.h5"))
        for pair, rows in as_sets(read_hloc_matches(self.folder / "again")).items():
            self.assertGreater(len(rows & as_sets(matches)[pair]), 0.8 * len(matches[pair]))

    def test_a_file_is_replaced_until_hloc_adds_to_it(self):
        for _ in range(2):
            self.run_program("match", "photos", "--hloc", "out")
        with h5py.File(self.folder / "out/features.h5", "a", libver="latest") as file:
            file["query.jpg/keypoints"] = np.ones((100, 2), "f2")
        added = self.read("out/features.h5")
        self.assertIn("did not write", self.run_program("match", "photos", "--hloc", "out", status=1)[1])
        self.assertEqual(self.read("out/features.h5"), added)

    def test_what_hloc_wrote_or_could_not_read_is_refused_before_the_work(self):
        (self.folder / "theirs").mkdir()
        h5py.File(self.folder / "theirs/matches.h5", "w").close()
        self.assertIn("did not write", self.run_program("match", "photos", "--hloc", "theirs", status=1)[1])
        self.assertEqual([path.name for path in (self.folder / "theirs").iterdir()], ["matches.h5"])
        for name, words in ("é-photo-00000.jpg", "under one name"), ("a b.jpg", "space"):
            copy = shutil.copy(self.folder / "photos/é/photo-00000.jpg", self.folder / "photos" / name)
            self.assertIn(words, self.run_program("match", "photos", "--hloc", "out", status=1)[1])
            copy.unlink()
        self.assertFalse(list(self.folder.rglob("catalog.db")))


class Reading(CommandCase):
    def write(self, path="local.h5", names=NAMES, dtype="f2", start=0):
        """Each photo sees 2,400 points, and shares 1,600 with the next. Its first 600 score least."""
        random = np.random.default_rng(1)
        points, descriptors = random.uniform(0, 470, (5600, 2)), random.normal(size=(5600, 64))
        with h5py.File(self.folder / path, "w", libver="latest") as file:
            for photo, name in enumerate(names, start):
                seen = slice(800 * photo, 800 * photo + 2400)
                group = file.create_group(name)
                group["keypoints"] = (points[seen] + (30 * photo, 0)).astype(dtype)
                group["descriptors"] = (descriptors[seen].T / 8).astype(dtype)
                group["scores"] = (np.arange(2400) >= 600).astype(dtype)
                group["image_size"] = [640, 480]
        return path

    def test_matches_count_all_the_rows_of_the_file(self):
        self.run_program("match", self.write(), "--hloc", "out", "-o", "database.db")
        matches = read_hloc_matches(self.folder / "out")
        self.assertFalse((self.folder / "out/features.h5").exists())
        self.assertEqual(as_sets(matches), as_sets(read_matches(self.folder / "database.db")))
        for pair in zip(NAMES, NAMES[1:]):
            first, second = matches[pair].T.astype(int)
            self.assertGreater(np.sum(first - second == 800), 1500)
        with h5py.File(self.folder / "local.h5") as file:
            for name, points in read_keypoints(self.folder / "database.db").items():
                assert_allclose(points, file[name]["keypoints"][:].astype("f4") + 0.5, atol=0.02)
        self.assertIn("-o database.db", self.run_program("match", "local.h5", status=1)[1])

    def test_a_file_of_queries_finds_the_photo_whose_best_features_it_shares(self):
        self.run_program("pairs", self.write(), "--project", "map")
        queries = self.write("queries.h5", ["night.jpg"], ">f8", start=2)
        found = self.run_program("query", queries, "--project", "map", "-k", 1, "--format", "hloc")[0]
        self.assertEqual(found, f"night.jpg {NAMES[2]}\n")

    def test_a_wrong_photo_is_skipped_with_its_cause(self):
        with h5py.File(self.folder / self.write(), "a") as file:
            for name, dataset, value in (
                ("turned", "descriptors", np.ones((2400, 64))),
                ("nan", "descriptors", np.full((64, 2400), np.nan, "f2")),
                ("text", "keypoints", "words"),
                ("unsized", "image_size", [0, 0]),
            ):
                file.copy(NAMES[0], name)
                del file[name][dataset]
                file[name][dataset] = value
        out, err = self.run_program("pairs", "local.h5")
        for cause in "turned.*2400 x 64", "nan.*not a number", "text.*as numbers", "unsized.*image_size":
            self.assertRegex(err, cause)
        self.assertEqual(set(out.split()), set(NAMES))
