"""The example that trains a patch descriptor."""

import itertools
import shutil
import sys
import unittest
from importlib.util import find_spec
from unittest import mock

import numpy as np
import visual_index
from numpy.testing import assert_allclose, assert_array_equal
from support.doc_snippets import SOURCE_ROOT
from support.scene_case import SceneCase

EXAMPLES = SOURCE_ROOT / "introspection/examples"
if HAS_TORCH := find_spec("torch") is not None:
    sys.path.append(str(EXAMPLES))
    import learned_descriptor as example
    import torch

    # Its threads spin, which is slow beside other tests.
    torch.set_num_threads(1)


@unittest.skipUnless(HAS_TORCH, "PyTorch is not installed")
class LearnedDescriptor(SceneCase):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.photos = visual_index.find_pairs(cls.folder / "photos", project=cls.folder / "map")
        cls.tracks = example.cut_tracks([cls.photos])
        cls.settings = example.Settings(steps=30, batch=24)
        cls.losses = [loss for _, loss in example.train(*cls.tracks, cls.settings, cls.folder / "whole.pt")]
        cls.network = example.load(cls.folder / "whole.pt")

    def test_the_loss_falls_and_the_norms_hold(self):
        self.assertLess(np.mean(self.losses[-5:]), 0.75 * np.mean(self.losses[:3]))
        rows, alpha = self.network.describe(self.tracks[0][:200]), self.settings.alpha
        assert_allclose(np.square(rows[:, :16]).sum(axis=1), 1 - alpha, atol=1e-5)
        assert_allclose(np.square(rows[:, 16:]).sum(axis=1), alpha, atol=1e-5)
        assert_allclose(visual_index.VectorTransform(128, major=16, alpha=alpha).apply(rows), rows, atol=1e-6)
        self.assertEqual(self.network.describe(self.tracks[0][:0]).shape, (0, 128))

    def test_a_resumed_run_equals_an_unbroken_one(self):
        path = self.folder / "broken.pt"
        with mock.patch.object(example, "SAVE_EVERY", 4):
            list(itertools.islice(example.train(*self.tracks, self.settings, path), 10))
        path.with_suffix(".pt.partial").write_bytes(b"what a kill left")
        resumed = list(example.train(*self.tracks, self.settings, path))
        self.assertEqual(resumed, list(enumerate(self.losses, 1))[8:])
        for name, weights in example.load(path).state_dict().items():
            assert_array_equal(weights, self.network.state_dict()[name])

    def test_other_files_are_left_alone(self):
        patches, lengths = self.tracks
        for words, tracks, settings, name in (
            ("other photos or settings", self.tracks, example.Settings(), "whole.pt"),
            ("other photos or settings", (255 - patches, lengths), self.settings, "whole.pt"),
            ("not a network", self.tracks, self.settings, "photos/photo-00000.jpg"),
            ("give 3 tracks", (patches, lengths[:3]), self.settings, "new.pt"),
        ):
            with self.subTest(words), self.assertRaisesRegex(ValueError, words):
                next(example.train(*tracks, settings, self.folder / name))

    def test_the_commands_give_pairs_and_an_exact_index(self):
        def run(*arguments):
            with mock.patch("sys.argv", ["example", *map(str, arguments)]), mock.patch("sys.stdout") as out:
                example.main()
            return b"".join(call.args[0] for call in out.buffer.write.mock_calls)

        two, network, index_file = (self.folder / name for name in ("two", "two.pt", "index"))
        two.mkdir()
        for name in self.photos.names[:2]:
            shutil.copy(self.folder / "photos" / name, two)
        run("train", network, two, "--steps=5", "--batch=16")
        listing = run("pairs", network, two, "--index", index_file)
        self.assertEqual(listing, b"photo-00000.jpg photo-00001.jpg\n")

        rows, index = self.photos.matches(0, 1)[:100], visual_index.VectorIndex.load(index_file)
        first_count, queries = len(self.photos.keypoints(0)), self.photos.patches(1)[rows[:, 1]]
        ids, _ = index.search(example.load(network).describe(queries), k=2)
        assert_array_equal(ids[:, 0], first_count + rows[:, 1])
        self.assertGreater(np.mean(ids[:, 1] == rows[:, 0]), 0.5)
