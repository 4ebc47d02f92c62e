"""Names, images in memory, and the rows of keypoints and matches."""

import gc
import shutil
from pathlib import Path

import numpy as np
import visual_index
from gi.repository import GLib
from numpy.testing import assert_allclose, assert_array_equal
from support.colmap_rows import read_keypoints, read_matches
from support.scene_case import SceneCase

NAMES = [f"photo-{number:05}.jpg" for number in range(6)]


def as_set(matches):
    return set(map(tuple, matches.tolist()))


class Rows(SceneCase):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.map = cls.folder / "map"
        cls.pairs = visual_index.find_pairs(cls.folder / "photos", project=cls.map)

    def decode(self, name):
        self.run_here("vips", "rawsave", f"photos/{name}", "pixels.raw")
        return np.fromfile(self.folder / "pixels.raw", "u1").reshape(240, 320, -1).squeeze()

    def save(self, image, name):
        image.tofile(self.folder / "pixels.raw")
        height, width, bands = (*image.shape, 1)[:3]
        kind = {"uint8": "uchar", "uint16": "ushort", "float32": "float"}[image.dtype.name]
        space = ("b-w", "srgb", "grey16", "rgb16")[(bands >= 3) + 2 * (kind == "ushort")]
        size = map(str, (width, height, bands))
        flags = f"--format={kind}", f"--interpretation={space}"
        self.run_here("vips", "rawload", "pixels.raw", name, *size, *flags)
        return self.folder / name

    def test_rows_are_those_of_the_database_at_each_detail(self):
        self.run_here("visual-index-scene", "turned", "-n", "3", "--size", "320x240", "--turned")
        photos, project = self.folder / "turned/images", self.folder / "matched"
        before = visual_index.find_pairs(photos, project=project).keypoints(NAMES[1])
        results = {
            detail: visual_index.match(photos, output=self.folder / detail, project=project, detail=detail)
            for detail in ("standard", "full")
        }
        shutil.copy(photos / NAMES[1], self.folder / "again.jpg")
        shutil.rmtree(photos)
        assert_array_equal(before, results["standard"].keypoints(1))
        self.assertNotEqual(len(before), len(results["full"].keypoints(1)))
        for detail, result in results.items():
            for name, points in read_keypoints(self.folder / detail).items():
                assert_array_equal(result.keypoints(name), points)
            matches = read_matches(self.folder / detail)
            self.assertGreaterEqual(len(matches), 2)
            for (first, second), rows in matches.items():
                self.assertEqual(as_set(result.matches(first, second)), as_set(rows))
                self.assertEqual(as_set(result.matches(second, first)), as_set(rows[:, ::-1]))

        # A query goes by the project's last match.
        answer = visual_index.Searcher.open(project).query(self.folder / "again.jpg")
        assert_array_equal(answer.keypoints("again.jpg"), results["full"].keypoints(NAMES[1]))
        assert_array_equal(answer.keypoints(NAMES[0]), results["full"].keypoints(NAMES[0]))
        assert_array_equal(answer.matches(NAMES[0], 0), results["full"].matches(NAMES[0], NAMES[1]))

    def test_stored_matches_are_read_with_any_focal_length(self):
        for name, focal in ("given", "500"), ("tagged", None):
            project, database = self.folder / name, self.folder / f"{name}.db"
            result = visual_index.match(self.folder / "photos", output=database, project=project,
                                        camera_params=focal)
            # Matching anew would need it.
            files = project.glob("assets/*/*/*")
            next(path for path in files if path.read_bytes().startswith(b"VIXVERIF")).unlink()
            (first, second), rows = read_matches(database).popitem()
            self.assertEqual(as_set(result.matches(first, second)), as_set(rows))
            with self.assertRaises(GLib.Error):
                result.matches(first, first)

    def test_the_matches_of_a_cropped_and_turned_image_lie_where_they_should(self):
        image = np.rot90(self.decode(NAMES[2])[20:, 50:])
        answer = visual_index.Searcher.open(self.map).query(image, k=1)
        rows = answer.matches("query", NAMES[2])
        x, y = answer.keypoints("query")[rows[:, 0]].T
        offsets = np.c_[320 - y, x + 20] - answer.keypoints(NAMES[2])[rows[:, 1]]
        self.assertGreater(len(rows), 300)
        assert_allclose(np.median(offsets, axis=0), 0, atol=0.05)
        self.assertLess(np.quantile(abs(offsets), 0.95), 0.7)

    def test_an_image_has_the_features_of_its_file(self):
        grey = np.atleast_3d(self.decode(NAMES[2]))[..., 0]
        colour = np.dstack([grey, grey[::-1] // 4, 255 - grey // 2])
        alpha = np.where(np.arange(320) < 60, 0, 255).astype("u1") + 0 * grey
        searcher = visual_index.Searcher.open(self.map)
        large = np.tile(grey, (1, 6))
        for name, image, twins in (
            ("grey.png", grey, [grey[..., None], grey.astype(int), (grey / 255).astype("f2")]),
            ("rgb.png", colour, [np.asfortranarray(colour), colour[::-1].copy()[::-1], colour / 255]),
            ("rgba.png", np.dstack([colour, alpha]), []),
            ("large.png", large, []),
            ("deep.png", colour.astype("u2") * 13, [(colour.astype("u2") * 13).astype(">u2")]),
            ("float.tif", colour.astype("f4") * 0.37, []),
        ):
            expected = searcher.query(self.save(image, name), verify=False)
            self.assertGreater(len(expected.keypoints(0)), 100)
            for array in image, *twins:
                with self.subTest(name=name, dtype=array.dtype):
                    answer = searcher.query(array, verify=False)
                    assert_array_equal(answer.keypoints(0), expected.keypoints(0))
                    assert_array_equal(answer.scores, expected.scores)

    def test_images_are_matched_as_their_files_are(self):
        images = {name[:-3] + "png": self.decode(name) for name in NAMES[:3]}
        files = [self.save(image, name) for name, image in images.items()]
        visual_index.match(files, output=self.folder / "files.db", project=self.folder / "of-files")
        result = visual_index.match(images, output=self.folder / "images.db")
        for read in read_keypoints, read_matches:
            np.testing.assert_equal(read(self.folder / "images.db"), read(self.folder / "files.db"))
        self.assertGreater(len(result.matches(0, 1)), 100)
        scratch = Path(result._scratch.path)
        del result
        gc.collect()
        self.assertFalse(scratch.exists())
        self.assertIn(("000000", "000001"), list(visual_index.find_pairs(np.stack([*images.values()]))))
        with self.assertRaisesRegex(GLib.Error, "standard detail"):
            visual_index.match(images, output=self.folder / "full.db", detail="full")

    def test_a_list_of_images_is_the_whole_project_and_never_joins_one_of_files(self):
        images, project = [self.decode(name) for name in NAMES[:3]], self.folder / "numbered"
        self.assertEqual(visual_index.select(images, project=project).considered, 3)
        self.assertEqual(visual_index.find_pairs(images[1:], project=project).names, ["000000", "000001"])
        with self.assertRaisesRegex(GLib.Error, "takes no images"):
            visual_index.find_pairs(images, project=self.map)
        features = visual_index.Features.from_image(images[0])
        with self.assertRaisesRegex(GLib.Error, "takes no images"):
            visual_index.Project(project=self.map).add_features("a", features)
        self.assertEqual(visual_index.find_pairs(self.folder / "photos", project=self.map).names, NAMES)

    def test_own_features_keep_their_rows(self):
        random = np.random.default_rng(1)
        points, rows = random.uniform(0, 400, (600, 2)), random.integers(0, 256, (600, 32), dtype="u1")
        for binary in False, True:
            project = visual_index.Project(project=self.folder / f"own-{binary}")
            for name, start in ("a", 0), ("b", 200):
                seen = slice(start, start + 400)
                features = visual_index.Features.local(
                    rows[seen], points[seen] + start / 5, (640, 480), binary=binary
                )
                project.add_features(name, features)
            result = project.find_pairs()
            assert_allclose(result.keypoints("b"), points[200:] + 40, atol=0.02)
            matches = result.matches("a", "b")
            self.assertGreater(len(matches), 100)
            self.assertGreater(np.mean(matches[:, 0] == matches[:, 1] + 200), 0.98)

    def test_what_cannot_be_answered_is_refused(self):
        searcher = visual_index.Searcher.open(self.map)
        changing = Path(shutil.copy(self.folder / "photos" / NAMES[1], self.folder / NAMES[2]))
        answer = searcher.query(changing)
        shutil.copy(self.folder / "photos" / NAMES[4], changing)
        for error, words, call in (
            (GLib.Error, "no photo named", lambda: self.pairs.keypoints("other.jpg")),
            (GLib.Error, "no photo 6", lambda: self.pairs.matches(0, 6)),
            (GLib.Error, "Several photos", lambda: answer.keypoints(NAMES[2])),
            (GLib.Error, "has changed", lambda: answer.keypoints(0)),
            (ValueError, "shape", lambda: searcher.query(np.zeros((3, 40, 50)))),
            (GLib.Error, "empty", lambda: searcher.query(np.zeros((0, 50)))),
            (TypeError, "real numbers", lambda: searcher.query(np.zeros((40, 50), complex))),
            (TypeError, "not both", lambda: visual_index.find_pairs("photos", np.zeros((9, 9)))),
        ):
            with self.subTest(words), self.assertRaisesRegex(error, words):
                call()
