"""`visual-index reconstruct`, and the real COLMAP on our database."""

import os
import shutil
import signal
import struct
import subprocess
import sys
import tempfile
import time
import unittest
from pathlib import Path

import numpy as np
from PIL import Image

from support.colmap_model import (
    PINHOLE, read_cameras, read_colours, read_poses, read_true_poses, worst_errors,
)
from support.doc_snippets import environment, run

COUNT = 6
NAMES = [f"photo-{number:05}.jpg" for number in range(COUNT)]
# For each of COLMAP's camera models by its number: how many focal lengths it has, and some distortion.
LENSES = [
    (1, ()), (2, ()), (1, (-0.2,)), (1, (0.2, -0.3)), (2, (-0.2, 0.2, 0.03, -0.02)),
    (2, (0.2, -0.3, 0.9, -2)), (2, (0.2, -0.3, 0.03, -0.02, 0.9, 0.4, -0.5, 2)), (2, (0.9,)), (1, (0.2,)),
    (1, (0.2, -0.3)), (2, (0.2, -0.3, 0.03, -0.02, 0.9, -2, 0.04, -0.03)),
]
# Only a failure waits this long.
PATIENCE = 60
# Scripts around the real program. Like many, they do not hand their process over to it.
LOGGING_COLMAP = '#!/bin/sh\necho "$*" >>calls\ncolmap "$@"\n'
# As the mapper does with a start that it gave up, this one leaves a model whose photos a larger one has too.
FALSE_START_COLMAP = """#!/bin/sh
colmap "$@" || exit
[ "$1" = mapper ] && [ "$2" != --help ] || exit 0
cd scene/.visual-index-scene/work/mapped && cp -r 0 1 && echo 1 >ids
colmap image_deleter --input_path 1 --output_path 0 --image_ids_path ids
"""
ENDLESS_COLMAP = """#!/bin/sh
[ "$2" = --help ] && exec colmap "$@"
sleep 600 &
echo $! >started; mv started worker
wait
"""


def setUpModule():
    global generated, truth
    generated = Path(unittest.enterModuleContext(tempfile.TemporaryDirectory()))
    run(["visual-index-scene", ".", "-n", str(COUNT), "--size", "360x240", "--turned"], generated)
    run(["visual-index-scene", "other", "-n", "4", "--size", "360x240", "--seed", "5"], generated)
    truth = read_true_poses(generated / "poses.tsv")


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def orientation_of(path):
    with Image.open(path) as image:
        return image.getexif().get(0x112, 1)


def find_shift(first, second):
    """In pixels, by Lucas and Kanade's method: the most in any of nine tiles. Other colours give infinity."""
    a, b = (np.asarray(image.convert("RGB"), float)[2:-2, 2:-2] for image in (first, second))
    # COLMAP's own JPEG files lose a level or so of red and of blue.
    if abs((a - b).mean(axis=(0, 1))).max() > 2.5:
        return np.inf
    layers = np.dstack([*np.gradient(a[..., 0] + b[..., 0]), 2 * (a - b)[..., 0]])
    tiles = [tile.reshape(-1, 3) for row in np.array_split(layers, 3) for tile in np.array_split(row, 3, 1)]
    return max(np.hypot(*np.linalg.lstsq(tile[:, :2], tile[:, 2], rcond=None)[0]) for tile in tiles)


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def state_of(process):
    """S while it sleeps, T while it is suspended, and Z once it has ended."""
    try:
        return Path(f"/proc/{process}/stat").read_text().split()[2]
    except OSError:
        return "Z"


class Reconstruct(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.photos = Path(shutil.copytree(generated / "images", self.folder / "photos"))
        self.scene = self.folder / "scene"
        self.set_colmap(LOGGING_COLMAP)

    def set_colmap(self, script):
        (self.folder / "wrapper").write_text(script)
        (self.folder / "wrapper").chmod(0o755)

    def start(self, *arguments):
        arguments = arguments or ("photos", "-o", "scene")
        process = subprocess.Popen(["visual-index", "reconstruct", "--colmap", "./wrapper", *arguments],
                                   cwd=self.folder, env=environment(self.folder), stderr=subprocess.PIPE,
                                   text=True)
        self.enterContext(process)
        self.addCleanup(process.kill)
        return process

    def reconstruct(self, *arguments, status=0):
        """Returns what it said, and keeps COLMAP's calls."""
        log = self.folder / "calls"
        log.write_text("")
        process = self.start(*arguments)
        said = process.communicate(timeout=PATIENCE)[1]
        self.assertEqual(process.returncode, status, said)
        self.calls = [line for line in log.read_text().splitlines() if "--help" not in line]
        return said

    def assert_true_cameras(self, model, names):
        found = read_poses(model)
        self.assertEqual(sorted(found), names)
        rotation, direction = worst_errors(found, {name: truth[name] for name in names})
        self.assertLess(rotation, 1)
        self.assertLess(direction, 2)

    def assert_scene_has(self, names):
        self.assertEqual(sorted(map(str, contents(self.scene / "images"))), sorted(names))
        self.assertEqual(sorted(read_poses(self.scene / "sparse/0")), sorted(names))

    def test_the_mapper_recovers_known_cameras_from_our_database(self):
        self.assertEqual(set(map(orientation_of, self.photos.iterdir())), {1, 3, 6, 8})
        run(["visual-index", "match", "photos", "-o", "database.db"], self.folder)
        run(["colmap", "mapper", "--database_path", "database.db", "--image_path", "photos",
             "--output_path", ".", "--Mapper.num_threads", "1"], self.folder)
        self.assert_true_cameras(self.folder / "0", NAMES)
        for camera in read_cameras(self.folder / "0"):
            self.assertEqual(camera.size, (360, 240))
            self.assertAlmostEqual(camera.parameters[0] / 360, 1, delta=0.05)

    def test_a_scene_is_made_left_alone_extended_and_pruned(self):
        (self.photos / NAMES[5]).rename(self.folder / NAMES[5])
        shutil.copy(generated / "other/images" / NAMES[0], self.photos / "stray.jpg")
        inputs = contents(self.photos)
        self.assertIn("Not registered: stray.jpg\nRegistered 5 of 6 photos in 1 model", self.reconstruct())
        self.assert_scene_has(NAMES[:5])
        self.assertEqual(contents(self.photos), inputs)
        [camera] = read_cameras(self.scene / "sparse/0")
        self.assertEqual(camera.model, PINHOLE)
        for path in (self.scene / "images").iterdir():
            with Image.open(path) as image:
                self.assertEqual((image.size, orientation_of(path)), (camera.size, 1))
        colours = read_colours(self.scene / "sparse/0")
        self.assertGreater(len(set(colours)), 0.8 * len(colours))

        self.assertIn("Registered 5 of 6 photos", self.reconstruct())
        self.assertEqual(self.calls, [])

        own = [self.scene / "images/notes.txt", self.scene / "sparse/0/points3D.ply"]
        for path in own:
            path.write_text("mine")
        (self.folder / NAMES[5]).rename(self.photos / NAMES[5])
        (self.photos / NAMES[0]).unlink()
        with Image.open(generated / "images" / NAMES[2]) as image:
            image.point(lambda value: 0.9 * value).save(self.photos / NAMES[2], exif=image.getexif())
        self.assertIn("sparse/0/points3D.ply is older", self.reconstruct())
        self.assertEqual([call.split()[0] for call in self.calls[:-1]], ["image_deleter", "mapper"])
        self.assertIn("--input_path", self.calls[1])
        self.assertEqual([path.read_text() for path in own], ["mine", "mine"])
        own[0].unlink()
        self.assert_scene_has(NAMES[1:])
        self.assert_true_cameras(self.scene / "sparse/0", NAMES[1:])

        (self.scene / "images" / NAMES[1]).unlink()
        (self.scene / "images" / NAMES[2]).write_text("retouched")
        self.assertIn(f"{NAMES[2]} was changed after we wrote it", self.reconstruct(status=1))
        self.assertEqual((self.calls, (self.scene / "images" / NAMES[2]).read_text()), ([], "retouched"))
        (self.scene / "images" / NAMES[2]).unlink()
        self.reconstruct()
        self.assertEqual([call.split()[0] for call in self.calls], ["image_undistorter"])
        self.assert_scene_has(NAMES[1:])

    def test_the_largest_model_comes_first_and_the_others_outlast_an_extension(self):
        shutil.copytree(generated / "other/images", self.photos / "other")
        (self.photos / NAMES[5]).rename(self.folder / NAMES[5])
        self.assertIn("Registered 9 of 9 photos in 2 models, 5 of them in the largest", self.reconstruct())
        (self.folder / NAMES[5]).rename(self.photos / NAMES[5])
        said = self.reconstruct()
        self.assertIn("Only in smaller models: other/photo-00000.jpg, ", said)
        self.assertIn("Registered 10 of 10 photos in 2 models, 6 of them in the largest", said)
        self.assert_scene_has(NAMES)

    def test_the_mapper_believes_a_long_lens_and_refines_only_distortion_that_shows(self):
        self.set_colmap('#!/bin/sh\n[ "$2" = --help ] && exec colmap "$@"\necho "$*" >>calls\n')
        for focal, ratio, refines in (360, 10, 1), (5400, 30, 0):
            self.reconstruct("photos", "-o", "scene", "--camera-params", str(focal), status=1)
            self.assertRegex(self.calls[0], f"focal_length_ratio.{ratio} .*refine_extra_params.{refines} ")
            y, x = np.ogrid[-120:120, -180:180]
            Image.fromarray(np.hypot(x, y) < 105).convert("L").save(self.photos / "mask.png")

    def test_a_model_within_the_largest_is_dropped(self):
        self.set_colmap(FALSE_START_COLMAP)
        self.assertIn("Registered 6 of 6 photos in 1 model", self.reconstruct())
        self.assertEqual(os.listdir(self.scene / "distorted/sparse"), ["0"])

    def test_photos_of_any_format_and_name_are_undistorted(self):
        Image.open(self.photos / NAMES[0]).save(self.photos / "a b.webp", quality=95)
        (self.photos / NAMES[0]).unlink()
        (self.photos / NAMES[1]).rename(self.folder / "outside.jpg")
        listed = ["a b.webp", "../outside.jpg", *NAMES[2:]]
        (self.photos / "list.txt").write_text("\n".join(listed))
        self.reconstruct("photos/list.txt", "-o", "scene")
        self.assert_scene_has(["a b.webp.jpg", "outside.jpg", *NAMES[2:]])
        original = generated / "images" / NAMES[1]
        self.assertEqual((self.folder / "outside.jpg").read_bytes(), original.read_bytes())

    def test_images_and_colours_are_those_of_colmap_for_each_camera_model(self):
        names = ["a.png", "b.TIF", "c.tiff", "d.png", "e.jpg"]
        for name, path in zip([*names, None], sorted(self.photos.iterdir())):
            with Image.open(path) as image:
                if name:
                    pixels = np.asarray(image.convert("RGB")) // np.uint8([1, 2, 4])
                    Image.fromarray(pixels if name[0] in "abe" else pixels[..., 0]).save(self.photos / name)
            path.unlink()
        self.reconstruct("photos", "-o", "scene", "--camera-params", "360")
        model, theirs = self.scene / "distorted/sparse/0", self.folder / "theirs"
        files = "--image_path=photos", f"--input_path={model}", f"--output_path={theirs}"
        theirs.mkdir()
        run(["colmap", "color_extractor", *files], self.folder)
        colours = [np.sort(np.uint8([*map(list, read_colours(path))]), axis=0).astype(int)
                   for path in (theirs, self.scene / "sparse/0")]
        self.assertLess(abs(colours[0] - colours[1]).mean(), 2)

        for number, (n_focals, distortion) in enumerate(LENSES):
            parameters = *(360, 350)[:n_focals], 175, 123, *distortion
            camera = struct.pack(f"<QIiQQ{len(parameters)}d", 1, 1, number, 360, 240, *parameters)
            (model / "cameras.bin").write_bytes(camera)
            (self.scene / "images/a.png").unlink()
            self.reconstruct("photos", "-o", "scene", "--camera-params", "360")
            shutil.rmtree(theirs)
            run(["colmap", "image_undistorter", *files], self.folder)
            for name in names:
                paths = self.scene / "images" / name, theirs / "images" / name
                with self.subTest((number, name)), Image.open(paths[0]) as ours, Image.open(paths[1]) as peer:
                    self.assertEqual((ours.format, ours.size), (peer.format, peer.size))
                    self.assertLess(find_shift(ours, peer), 0.15)

    def test_photos_that_make_no_model_are_a_failure(self):
        shutil.copy(generated / "other/images" / NAMES[0], self.photos / "stray.jpg")
        said = self.reconstruct("photos/stray.jpg", f"photos/{NAMES[0]}", "-o", "scene", status=1)
        self.assertIn("COLMAP could make no model of the 2 photos", said)
        self.assertFalse((self.scene / "sparse").exists())

    def test_refusals_come_before_any_work(self):
        for folder, name in ("taken/sparse/0", "images.bin"), ("named/images", NAMES[3]):
            (self.folder / folder).mkdir(parents=True)
            (self.folder / folder / name).write_text("mine")
        shutil.copytree(self.photos, self.folder / "own/images")
        (self.folder / "linked").mkdir()
        (self.folder / "linked/images").symlink_to("../photos")
        for arguments, cause in (
            ("photos -o scene --colmap missing", "Cannot find the program “missing”"),
            ("photos -o scene -- --Mapper.nothing 1", "Mapper.nothing"),
            ("photos -o taken", "images.bin was not written by us"),
            ("photos -o named", f"{NAMES[3]} was not written by us"),
            ("own/images -o own", "would change the input"),
            ("photos -o photos/scene", "input"),
            ("photos -o linked", "would change the input"),
            ("photos -o wrapper", "Not a directory"),
        ):
            with self.subTest(arguments):
                before = contents(self.folder).keys()
                self.assertIn(cause, self.reconstruct("--project", "project", *arguments.split(), status=1))
                new = {path.parts[0] for path in contents(self.folder).keys() - before}
                self.assertLessEqual(new, {"calls", "state"})
        self.assertIn("-o", self.reconstruct("photos", status=2))

    def start_endless(self):
        marker = self.folder / "worker"
        marker.unlink(missing_ok=True)
        process = self.start()
        wait_until(lambda: marker.exists() or process.poll() is not None)
        return process, int(marker.read_text())

    def control(self, action):
        run(["visual-index", "tasks", action], self.folder)

    def test_an_exception_in_python_ends_colmap(self):
        self.set_colmap(ENDLESS_COLMAP)
        script = """if True:
            import os, gi
            gi.require_version("VisualIndex", "1")
            from gi.repository import VisualIndex
            def stop(*progress):
                assert not os.path.exists("worker")
            try:
                VisualIndex.reconstruct("photos", output="scene", colmap="./wrapper", progress=stop)
            except AssertionError:
                try:
                    os.waitpid(-1, os.WNOHANG)
                except ChildProcessError:
                    print("no child")
        """
        self.assertEqual(run([sys.executable, "-c", script], self.folder), "no child\n")

    def test_colmap_pauses_with_the_job_and_never_outlives_it(self):
        self.set_colmap(ENDLESS_COLMAP)
        process, worker = self.start_endless()
        self.control("pause")
        wait_until(lambda: state_of(worker) == "T")
        time.sleep(0.05)  # It is also suspended for an instant between two steps.
        self.assertEqual(state_of(worker), "T")
        self.control("resume")
        wait_until(lambda: state_of(worker) == "S")
        self.assertIn("Another job is making a model", self.reconstruct(status=1))

        for ending in signal.SIGINT, signal.SIGKILL:
            os.kill(process.pid, ending)
            self.assertEqual(process.wait(PATIENCE), 130 if ending == signal.SIGINT else -ending)
            wait_until(lambda: state_of(worker) == "Z")
            if ending == signal.SIGINT:
                process, worker = self.start_endless()

        self.set_colmap(LOGGING_COLMAP)
        self.reconstruct()
        self.assert_scene_has(NAMES)
