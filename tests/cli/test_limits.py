"""Input past each stated limit is refused with its cause, under a cap on memory and processor time."""

import json
import os
import struct
import subprocess

import numpy as np
from cli.vector_commands import CommandCase


class Limits(CommandCase):
    launcher = ["prlimit", f"--data={400 << 20}", "--cpu=5"]

    def test_a_photo_with_too_many_pixels_or_bytes_is_skipped(self):
        subprocess.run(["visual-index-scene", self.folder, "-n", "2", "--size", "160x120"], check=True)
        photos = self.folder / "images"
        jpeg = (photos / "photo-00000.jpg").read_bytes()
        size = jpeg.index(b"\xff\xc0") + 5
        (photos / "wide.jpg").write_bytes(jpeg[:size] + struct.pack(">2H", 65000, 65000) + jpeg[size:][4:])
        (photos / "long.jpg").write_bytes(jpeg)
        os.truncate(photos / "long.jpg", 5 << 30)

        out, err = self.run_program("pairs", "images", "--threads", 2)
        self.assertEqual(out, "photo-00000.jpg photo-00001.jpg\n")
        self.assertRegex(err, "wide.jpg.*limit of 1000 megapixels")
        self.assertRegex(err, "long.jpg.*limit of 4 GiB")

    def test_work_shrinks_to_fit_a_low_limit_and_finds_the_same_pairs(self):
        subprocess.run(["visual-index-scene", self.folder, "-n", "200"], check=True)
        self.launcher = []
        expected = self.run_program("pairs", "images")[0]
        # The sets that are ready for checks would take 80 MB alone.
        self.launcher = ["prlimit", f"--data={68 << 20}"]
        self.assertEqual(self.run_program("pairs", "images", "--threads", 1, "--fresh")[0], expected)

    def test_too_many_photos(self):
        (self.folder / "list.txt").write_text("".join(map("{}\n".format, range(4_000_001))))
        self.assertIn("at most 4000000 photos", self.run_program("pairs", "list.txt", status=1)[1])

    def test_too_many_dimensions(self):
        table = self.save("wide.npy", np.ones((2, 65537), "f4"))
        self.assertRegex(self.vectors("build", table, "-o", "index", status=1), "65,?536")

    def test_too_large_a_pipeline(self):
        tasks = [{"id": str(i), "kind": "visual_index.import"} for i in range(10001)]
        (self.folder / "many.json").write_text(json.dumps({"tasks": tasks}))
        (self.folder / "long.json").write_text("{")
        os.truncate(self.folder / "long.json", 5 << 30)
        self.assertRegex(self.run_program("run", "many.json", status=1)[1], "10,?000")
        self.assertIn("8 MiB", self.run_program("run", "long.json", status=1)[1])
