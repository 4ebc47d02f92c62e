"""A result's features, its patches and its tracks."""

import shutil

import cv2
import numpy as np
import visual_index
from gi.repository import GLib
from numpy.testing import assert_allclose, assert_array_equal
from support.scene_case import SceneCase


def correlate(first, second):
    a, b = (rows.reshape(len(rows), -1) - rows.mean(axis=(1, 2))[:, None] for rows in (first, second))
    return (a * b).sum(axis=1) / np.sqrt((a * a).sum(axis=1) * (b * b).sum(axis=1))


def warp(image, keypoint, side, span):
    """The patch by its definition, as the mean of 4 x 4 samples a pixel."""
    x, y, scale, angle = keypoint
    cos, sin = np.cos(angle), np.sin(angle)
    axes = scale * span / side / 4 * np.array([[cos, -sin], [sin, cos]])
    to_photo = np.c_[axes, (x - 0.5, y - 0.5) - axes.sum(axis=1) * (4 * side - 1) / 2]
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    large = cv2.warpAffine(image, to_photo, (4 * side,) * 2, flags=flags, borderMode=cv2.BORDER_REPLICATE)
    return large.reshape(side, 4, side, 4).mean(axis=(1, 3))


class Patches(SceneCase):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.result = visual_index.find_pairs(cls.folder / "photos", project=cls.folder / "map")

    def test_a_patch_shows_the_stored_photo_at_its_keypoint(self):
        self.run_here("visual-index-scene", "turned", "-n", "2", "--size", "320x240", "--turned")
        photos, project = self.folder / "turned/images", self.folder / "of-turned"
        for detail, photo, side, span in ("standard", 0, 32, 24), ("standard", 1, 15, 40), ("full", 1, 8, 9):
            result = visual_index.match(photos, output=self.folder / detail, project=project, detail=detail)
            path = str(photos / result.names[photo])
            image = cv2.imread(path, cv2.IMREAD_GRAYSCALE | cv2.IMREAD_IGNORE_ORIENTATION)
            (_, keypoints, size), patches = result.features(photo), result.patches(photo, side, span)
            self.assertEqual((size, patches.shape), (image.shape[::-1], (len(keypoints), side, side)))
            expected = np.array([warp(image, keypoint, side, span) for keypoint in keypoints[::9]])
            self.assertGreater(np.quantile(correlate(patches[::9], expected), 0.1), 0.9)
            assert_allclose(patches[::9].mean(), expected.mean(), atol=0.5)

    def test_a_track_shows_one_point_also_where_nothing_was_matched(self):
        photos, project = self.folder / "photos", self.folder / "map"
        pairs = visual_index.find_pairs(photos, project=project, k=1, priors=False)
        observations, matched = pairs.tracks()
        first, second = pairs.pairs[0]
        of_pair = observations[matched][(observations[matched, 1] == sorted((first, second))).all(axis=1)]
        self.assertGreater(len(of_pair), 50)
        self.assertLessEqual(
            set(map(tuple, of_pair[..., 2])), set(map(tuple, pairs.matches(*sorted((first, second)))))
        )

        patches = [pairs.patches(photo) for photo in range(6)]
        seen = np.array([patches[photo][row] for _, photo, row in observations])
        joined = {(row, row + 2) for row in np.flatnonzero(observations[2:, 0] == observations[:-2, 0])}
        left, right = np.array(sorted(joined - set(map(tuple, matched)))).T
        self.assertGreater(len(left), 10)
        self.assertGreater(np.median(correlate(seen[left], seen[right])), 0.8)
        self.assertLess(np.median(correlate(seen[left], seen[right[::-1]])), 0.4)

    def test_features_go_into_another_project_and_come_back(self):
        project = visual_index.Project(project=self.folder / "copy")
        for name in self.result.names[:2]:
            project.add_features(name, visual_index.Features.local(*self.result.features(name)))
        copy = project.find_pairs()
        (descriptors, keypoints, size), again = self.result.features(0), copy.features(0)
        assert_array_equal(keypoints[:, :2], self.result.keypoints(0))
        assert_allclose(np.linalg.norm(descriptors, axis=1), 512, rtol=0.06)
        assert_array_equal(again[0], descriptors)
        assert_allclose(again[1][:, :3], keypoints[:, :3], atol=0.02)
        assert_allclose(np.exp(1j * again[1][:, 3]), np.exp(1j * keypoints[:, 3]), atol=0.001)
        self.assertEqual((again[2], len(copy.pairs)), (size, 1))
        with self.assertRaisesRegex(GLib.Error, "our own SIFT"):
            copy.patches(0)

    def test_a_query_has_patches_while_its_file_stays(self):
        searcher, query = visual_index.Searcher.open(self.folder / "map"), self.folder / "query.jpg"
        shutil.copy(self.folder / "photos" / self.result.names[1], query)
        answer = searcher.query(query)
        assert_array_equal(answer.patches(0), self.result.patches(1))
        shutil.copy(self.folder / "photos" / self.result.names[2], query)
        for words, call in (
            ("query.jpg: it has changed", lambda: answer.patches(0)),
            ("not its file", lambda: searcher.query(cv2.imread(str(query))).patches(0)),
            ("from 2 to 128", lambda: self.result.patches(0, side=129)),
            ("from 1 to 256", lambda: self.result.patches(0, span=float("nan"))),
        ):
            with self.subTest(words), self.assertRaisesRegex(GLib.Error, words):
                call()
