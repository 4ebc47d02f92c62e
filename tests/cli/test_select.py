"""`visual-index select`, and videos as inputs of the other commands."""

import gc
import os
import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

import cv2
import gi
import numpy as np
from support.colmap_rows import query
from support.pan_video import H264, encode, frame_numbers, plan, render

gi.require_version("VisualIndex", "1")
from gi.repository import TaskGraph, VisualIndex  # noqa: E402

SIZE = (320, 180)
MOVES = [("stall", 30), ("walk", 60), ("rush", 15), ("stall", 90), ("rush", 20), ("walk", 60), ("stall", 25)]
PAN = plan(MOVES, blurred_share=0.4)
SHORT = render(plan([("rush", 8)]), (162, 98))


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.glob("*.jpg")}


def read_rgb(path):
    return cv2.imread(str(path))[..., ::-1]


def difference(first, second):
    """Sharp colour edges are lost in any video, so the pictures are smoothed first."""
    return np.abs(cv2.blur(first.astype("f4") - second, (5, 5))).mean()


class SelectCase(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.pictures = render(PAN, SIZE)
        shared = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        cls.video = encode(cls.pictures, shared / "pan.mp4", [*H264, "-g", "25", "-movflags", "faststart"])

    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.frames = self.folder / "frames"

    def command(self, *arguments, status=0, **variables):
        homes = {"XDG_STATE_HOME": str(self.folder / "state"), "XDG_CACHE_HOME": str(self.folder / "cache")}
        done = subprocess.run(["visual-index", *arguments], cwd=self.folder, capture_output=True, text=True,
                              env={**os.environ, **homes, **variables})
        self.assertEqual(done.returncode, status, done.stderr)
        return done

    def select(self, *arguments, frames="frames", **how):
        return self.command("select", *arguments, "--frames", frames, **how)

    def remux(self, name, *options, source=None):
        words = ["ffmpeg", "-v", "error", "-i", source or self.video, "-c", "copy", *options, name]
        subprocess.run(words, cwd=self.folder, check=True, stdin=subprocess.DEVNULL)
        return self.folder / name

    def test_sharp_frames_are_chosen_by_how_far_the_view_moves(self):
        done = self.select(self.video, "--threads", "1")
        chosen = frame_numbers(done.stdout)
        self.assertEqual(done.stdout.splitlines(), [f"{self.frames}/pan_{n:06}.jpg" for n in chosen])
        self.assertEqual(done.stderr, f"Chose {len(chosen)} of 300 frames. The frames are in {self.frames}\n")
        self.assertLessEqual(PAN.blurred_share(chosen), 0.05)
        steps = PAN.steps([0, *chosen, 299])
        self.assertLessEqual(max(steps), 0.4)
        self.assertGreater(min(steps[1:-1]), 0.04)
        self.assertGreater(np.mean(steps[1:-1]), 0.13)
        written = contents(self.frames)
        self.assertEqual(len(written), len(chosen))
        for number in chosen:
            frame = read_rgb(self.frames / f"pan_{number:06}.jpg")
            self.assertLess(difference(frame, self.pictures[number]), 4)

        self.select(self.video, "--threads", "4", frames="other", VISUAL_INDEX_SIMD="scalar")
        self.assertEqual(contents(self.folder / "other"), written)

        # The decoder is loaded again only for a frame that is lacking.
        again = self.select(self.video, LD_DEBUG="files")
        self.assertEqual(again.stdout, done.stdout)
        self.assertNotIn("decoder-video", again.stderr)
        for number in chosen[3], chosen[-2]:
            (self.frames / f"pan_{number:06}.jpg").unlink()
        self.assertIn("decoder-video", self.select(self.video, LD_DEBUG="files").stderr)
        self.assertEqual(contents(self.frames), written)

    def test_a_budget_is_met_and_only_our_own_frames_are_removed(self):
        many = frame_numbers(self.select(self.video, "--count", "40").stdout)
        self.assertEqual((len(many), PAN.blurred_share(many)), (40, 0))
        for path in self.frames.glob("*.jpg"):
            if path.name < "pan_000100":
                path.write_bytes(path.read_bytes() + b"edited")
        edited = {name: data for name, data in contents(self.frames).items() if data.endswith(b"edited")}

        few = frame_numbers(self.select(self.video, "--count", "15").stdout)
        self.assertEqual(len(few), 15)
        self.assertLess(max(PAN.steps(few)), 0.5)
        self.assertEqual(set(contents(self.frames)), {*edited, *(f"pan_{number:06}.jpg" for number in few)})
        self.assertLessEqual(edited.items(), contents(self.frames).items())
        self.assertIn("Raise --count", self.select(self.video, "--count", "4").stderr)

    def test_frames_that_waited_for_a_budget_are_those_that_are_decoded_again(self):
        # The first budget has no room for all the candidates.
        for count in "3", "15":
            self.select(self.video, "--count", count)
            written = contents(self.frames)
            for name in written:
                (self.frames / name).unlink()
            self.select(self.video, "--count", count)
            self.assertEqual((contents(self.frames), len(written)), (written, int(count)))
            self.assertEqual(len(os.listdir(self.frames)), len(written) + 1)
            shutil.rmtree(self.frames)

    def test_the_frames_of_another_program_are_not_replaced(self):
        self.frames.mkdir()
        cv2.imwrite(str(self.frames / "pan_000020.jpg"), self.pictures[20])
        before = contents(self.frames)
        self.assertIn("pan_000020.jpg is not a frame that we wrote", self.select(self.video, status=1).stderr)
        self.assertEqual(contents(self.frames), before)
        inside = self.select(self.video, "frames", frames="frames/in", status=1)
        self.assertIn("into the input", inside.stderr)
        self.assertIn("named twice", self.select(self.video, "-o", self.video, status=1).stderr)

    def test_a_stopped_scan_goes_on(self):
        def count_steps(most):
            options = VisualIndex.Options(inputs=[str(self.video)], frames=str(self.frames),
                                          project=str(self.folder / "project"))
            project = VisualIndex.Project.new(options)
            results = (project.step(VisualIndex.Stage.IMPORT, 1, None) for _ in range(most))
            return next((i for i, result in enumerate(results) if result == TaskGraph.StepResult.DONE), most)

        self.assertEqual(count_steps(10), 10)
        gc.collect()
        self.assertLess(count_steps(100), 10)
        self.select(self.video, frames="undisturbed")
        self.assertEqual(contents(self.frames), contents(self.folder / "undisturbed"))
        self.assertEqual(*(Path(self.folder, name, ".pan.visual-index-video").read_bytes()
                           for name in ("frames", "undisturbed")))

    def test_codecs_depths_and_colours(self):
        hdtv = ["-vf", "scale=out_color_matrix=bt709", "-colorspace", "bt709"]
        forms = {
            "deep.mov": ["-c:v", "libx265", "-x265-params", "log-level=0:qp=10", "-preset", "ultrafast",
                         "-pix_fmt", "yuv420p10le", *hdtv],
            "uneven.webm": ["-c:v", "libvpx-vp9", "-deadline", "realtime", "-b:v", "5M",
                            "-pix_fmt", "yuv420p", "-vf", "setpts=N*N/30/TB", "-fps_mode", "vfr"],
            "full.avi": ["-c:v", "mjpeg", "-q:v", "2", "-pix_fmt", "yuvj422p"],
            "rgb.mkv": ["-c:v", "ffv1", "-pix_fmt", "bgr0"],
            "narrow.mts": [*H264, "-crf", "5", "-vf", "scale=108:98,setsar=3/2"],
        }
        done = self.select(*(encode(SHORT, self.folder / name, options) for name, options in forms.items()))
        self.assertRegex(done.stderr, r"^Chose \d+ of 40 frames")
        for name in forms:
            paths = [line for line in done.stdout.splitlines() if Path(line).name.startswith(Path(name).stem)]
            self.assertGreaterEqual(len(paths), 3, name)
            for path, number in zip(paths, frame_numbers("\n".join(paths))):
                self.assertLess(difference(read_rgb(path), SHORT[number]), 4, path)

    def test_frames_are_upright(self):
        plain = encode(SHORT, self.folder / "plain.mp4", [*H264, "-crf", "5"]).read_bytes()
        # The track header's matrix, which follows the movie header's.
        one = 1 << 16
        at = plain.rindex(np.array([one, 0, 0, 0, one], ">i4").tobytes())
        turns = {"right": (0, 1, -1, 0), "over": (-1, 0, 0, -1), "left": (0, -1, 1, 0),
                 "mirror": (-1, 0, 0, 1)}
        for name, (a, b, c, d) in turns.items():
            matrix = np.array([a * one, b * one, 0, c * one, d * one], ">i4").tobytes()
            (self.folder / f"{name}.mp4").write_bytes(plain[:at] + matrix + plain[at + len(matrix):])
        number = frame_numbers(self.select(*(f"{name}.mp4" for name in turns)).stdout)[0]
        expected = [*(np.rot90(SHORT[number], -quarters) for quarters in (1, 2, 3)), SHORT[number][:, ::-1]]
        for name, picture in zip(turns, expected):
            self.assertLess(difference(read_rgb(self.frames / f"{name}_{number:06}.jpg"), picture), 4, name)

    def test_a_cut_off_file_gives_its_good_frames(self):
        for name, whole in ("a.mp4", self.video), ("b.mkv", self.remux("whole.mkv")):
            (self.folder / name).write_bytes(whole.read_bytes()[:whole.stat().st_size // 2])
            done = self.select(name)
            self.assertIn(f"{name} is cut off", done.stderr)
            self.assertGreater(len(frame_numbers(done.stdout)), 5)
            for path, number in zip(done.stdout.splitlines(), frame_numbers(done.stdout)):
                self.assertLess(difference(read_rgb(path), self.pictures[number]), 4)
        (self.folder / "c.mp4").write_bytes(self.remux("late.mp4").read_bytes()[:20000])
        self.assertRegex(self.select("c.mp4", status=1).stderr, "c.mp4: the video's index is missing")
        self.assertRegex(self.select("c.mp4", "a.mp4").stderr, "Skipped c.mp4: the video's index is missing")

    def test_no_other_file_is_followed(self):
        self.remux("part.ts")
        lists = {
            "concat.mp4": "ffconcat version 1.0\nfile part.ts\n",
            "playlist.mp4": "#EXTM3U\n#EXT-X-TARGETDURATION:10\n#EXTINF:10,\npart.ts\n#EXT-X-ENDLIST\n",
        }
        for name, text in lists.items():
            (self.folder / name).write_text(text)
            self.assertIn("it is no video in MP4", self.select(name, status=1).stderr)
        self.assertIn("No such file", self.select(f"file:{self.video}", status=1).stderr)

    def test_bad_stretches_are_named(self):
        pan = plan([("walk", 200)])
        pan.blurred[60:140] = [True] * 80
        elsewhere = render(plan([("walk", 30)]), SIZE, seed=1)
        video = encode([*render(pan, SIZE), *elsewhere], self.folder / "bad.mp4")
        options = VisualIndex.Options(inputs=[str(video)], frames=str(self.frames))
        selection = VisualIndex.Project.new(options).select(None)
        blurred, cut = selection.list_stretches()
        self.assertEqual((blurred.fault, blurred.first_frame, blurred.last_frame, blurred.start),
                         (VisualIndex.Fault.BLURRED, 60, 139, 2))
        self.assertEqual(cut.fault, VisualIndex.Fault.TOO_FAST)
        self.assertTrue(190 < cut.first_frame < 200 <= cut.last_frame < 210)
        self.assertIn("Too blurred or dark: bad.mp4 from 0:02.0 to 0:04.6", selection.describe())
        chosen = [number for number in frame_numbers("\n".join(selection.photos)) if number < 200]
        self.assertLessEqual(max(pan.steps(chosen)), 0.4)

    def test_a_turntable_gives_views_although_the_camera_stands_still(self):
        room, thing = self.pictures[20], np.ascontiguousarray(self.pictures[299])
        disc = cv2.circle(np.zeros_like(thing), (160, 90), 60, (1, 1, 1), -1) > 0
        turns = [cv2.getRotationMatrix2D((160, 90), 2 * frame, 1) for frame in range(90)]
        pictures = [np.where(disc, cv2.warpAffine(thing, turn, SIZE), room) for turn in turns]
        chosen = frame_numbers(self.select(encode(pictures, self.folder / "table.mp4")).stdout)
        self.assertTrue(6 <= len(chosen) <= 30 and 2 * max(np.diff([0, *chosen, 89])) < 35, chosen)

    def test_named_videos_are_matched_and_found_ones_skipped(self):
        for seed, card in enumerate(("one", "two")):
            (self.folder / card).mkdir()
            encode(render(plan([("rush", 8)]), SIZE, seed), self.folder / card / "clip.mp4")
        done = self.command("match", "one/clip.mp4", "two/clip.mp4", "-o", "database.db")
        frames = Path(re.search("The frames are in (.*)", done.stderr)[1])
        cameras = dict(query(self.folder / "database.db", "SELECT name, camera_id FROM images"))
        self.assertEqual(set(cameras), set(contents(frames)))
        self.assertEqual({(name.split("_")[0], camera) for name, camera in cameras.items()},
                         {("clip-2", 1), ("clip", 2)})
        self.assertGreater(query(self.folder / "database.db", "SELECT count (*) FROM matches")[0][0], 3)

        shutil.copytree(frames, self.folder / "one", dirs_exist_ok=True)
        self.assertIn("Skipped clip.mp4: it is a video", self.command("pairs", "one").stderr)
        self.assertIn("frames of videos", self.command("pairs", "one", "--count", "3", status=1).stderr)
        self.command("cache", "clear")
        self.assertFalse(frames.parent.exists())

    def test_any_video_gives_names_that_lists_of_pairs_can_hold(self):
        video = encode(render(plan([("rush", 8)]), SIZE), self.folder / "clip.mp4")
        video = video.rename(video.with_name("#1 caf\udce9 at 9.41\u202fAM.mp4"))
        names = self.command("pairs", video, "--format", "hloc").stdout.split()
        self.assertEqual({name.rpartition("_")[0] for name in names}, {"_1_caf\ufffd_at_9.41_AM"})

    def test_upkeep_removes_our_unused_frames_and_no_other_file(self):
        for seed, name in enumerate(("kept", "listed", "gone")):
            encode(render(plan([("rush", 8)]), SIZE, seed), self.folder / f"{name}.mp4")
        listing = self.command("select", "kept.mp4", "listed.mp4", "gone.mp4").stdout.splitlines()
        frames = Path(listing[0]).parent
        edited = min(frames.glob("gone_*"))
        edited.write_bytes(edited.read_bytes() + b"edited")
        cv2.imwrite(str(frames / "IMG_20240101.jpg"), self.pictures[0])
        theirs = {edited.name, "IMG_20240101.jpg"}
        before = set(os.listdir(frames))

        (self.folder / "list.txt").write_text("".join(f"{path}\n" for path in frames.glob("listed_*")))
        self.command("pairs", "kept.mp4", "list.txt", "--project", frames.parent)
        self.command("compact", "--project", frames.parent)
        self.assertEqual(set(os.listdir(frames)), {name for name in before if "gone" not in name} | theirs)
        self.command("cache", "clear")
        self.assertEqual(set(os.listdir(frames)), theirs)

    def test_global_vectors_are_refused_also_in_a_project(self):
        np.save(self.folder / "global.npy", np.eye(4, 8, dtype="f4"))
        (self.folder / "global.txt").write_text("a.jpg\nb.jpg\nc.jpg\nd.jpg\n")
        self.command("pairs", "global.npy", "--project", "map")
        for inputs in ["global.npy"], []:
            self.assertIn("One vector", self.command("select", *inputs, "--project", "map", status=1).stderr)

    def test_a_folder_is_thinned_by_the_same_rule(self):
        (self.folder / "photos").mkdir()
        cv2.imwrite(str(self.folder / "photos/cap.jpg"), np.zeros_like(self.pictures[0]))
        for number in range(20, 60, 2):
            cv2.imwrite(str(self.folder / f"photos/pan_{number:06}.jpg"), self.pictures[number])
        done = self.command("select", "photos", "-o", "list.txt")
        chosen = frame_numbers((self.folder / "list.txt").read_text())
        self.assertIn("Left out, since they overlap no other photo: “cap.jpg”", done.stderr)
        self.assertTrue(2 <= len(chosen) <= 6 and PAN.blurred_share(chosen) == 0, chosen)
        self.assertLess(max(PAN.steps([20, *chosen, 58])), 0.4)
        self.assertEqual(len(self.command("select", "photos", "--count", "2").stdout.splitlines()), 2)
        self.assertIn("1 group", self.command("pairs", "list.txt").stderr)
