"""The database that `visual-index match` writes, as SQLite and the real COLMAP see it."""

import hashlib
import os
import shutil
import sqlite3
import subprocess
import tempfile
import time
import unittest
from contextlib import closing
from pathlib import Path

import numpy as np
from PIL import Image

from support.doc_snippets import environment, run

PAIR_BASE = 2147483647
WITH_CAMERAS = "images JOIN cameras USING (camera_id)"
N_PHOTOS = 8
WIDTH, HEIGHT = 480, 360
ORIENTATION, GPS_DIRECTORY = 0x112, 0x8825
# What makes the stored photo of an upright one, for each orientation from 2 on.
STORINGS = [Image.FLIP_LEFT_RIGHT, Image.ROTATE_180, Image.FLIP_TOP_BOTTOM, Image.TRANSPOSE,
            Image.ROTATE_90, Image.TRANSVERSE, Image.ROTATE_270]
# What COLMAP 3.12 and later leave once their feature extractor has seen the database.
WITH_RIGS = """
CREATE TABLE rigs (rig_id INTEGER PRIMARY KEY AUTOINCREMENT, ref_sensor_id NOT NULL, ref_sensor_type NOT NULL,
                   UNIQUE (ref_sensor_id, ref_sensor_type));
CREATE TABLE rig_sensors (rig_id NOT NULL REFERENCES rigs, sensor_id, sensor_type, sensor_from_rig);
CREATE TABLE frames (frame_id INTEGER PRIMARY KEY AUTOINCREMENT, rig_id NOT NULL REFERENCES rigs);
CREATE TABLE frame_data (frame_id NOT NULL REFERENCES frames, data_id NOT NULL, sensor_id NOT NULL,
                         sensor_type NOT NULL, UNIQUE (data_id, sensor_type));
INSERT INTO rigs SELECT camera_id + 1, camera_id, 0 FROM cameras;
INSERT INTO frames SELECT image_id + 1, camera_id + 1 FROM images;
INSERT INTO frame_data SELECT image_id + 1, image_id, camera_id, 0 FROM images;
"""
# What COLMAP 4 makes of a database that it opens.
AS_VERSION_4 = """
ALTER TABLE pose_priors RENAME TO old_priors;
CREATE TABLE pose_priors (pose_prior_id INTEGER PRIMARY KEY, corr_data_id NOT NULL, corr_sensor_id NOT NULL,
    corr_sensor_type NOT NULL, position, position_covariance, gravity, coordinate_system NOT NULL);
INSERT INTO pose_priors SELECT image_id, image_id, camera_id, 0, position, position_covariance, NULL, 0
    FROM old_priors JOIN images USING (image_id);
DROP TABLE old_priors;
ALTER TABLE descriptors ADD type INTEGER NOT NULL DEFAULT 0;
ALTER TABLE two_view_geometries ADD camera1 BLOB;
ALTER TABLE two_view_geometries ADD camera2 BLOB;
"""


def ask(database, sql, *values):
    with closing(sqlite3.connect(database)) as connection:
        connection.text_factory = os.fsdecode
        return connection.execute(sql, values).fetchall()


def change(database, script):
    with closing(sqlite3.connect(database)) as connection:
        connection.executescript(script)


def ids_of(database):
    return dict(ask(database, "SELECT name, image_id FROM images"))


def keypoints_of(database):
    rows = ask(database, "SELECT name, cols, data FROM images JOIN keypoints USING (image_id)")
    return {name: np.frombuffer(data or b"", "f4").reshape(-1, cols) for name, cols, data in rows}


def pairs_of(database, table="two_view_geometries"):
    """Each pair's matches by its names, whichever image has the lower id."""
    names = {image: name for name, image in ids_of(database).items()}
    pairs = {}
    for pair, data in ask(database, f"SELECT pair_id, data FROM {table}"):
        first, second = (names[image] for image in divmod(pair, PAIR_BASE))
        matches = np.frombuffer(data or b"", "u4").reshape(-1, 2)
        ordered = matches if first < second else matches[:, ::-1]
        pairs[min(first, second), max(first, second)] = ordered.tolist()
    return pairs


def contents_of(database):
    """All but the ids."""
    images = ask(database, "SELECT name, model, width, height, params, prior_focal_length, prior_tx, data"
                 f" FROM {WITH_CAMERAS} JOIN keypoints USING (image_id) ORDER BY name")
    n_cameras = ask(database, "SELECT count (*) FROM cameras")
    return images, n_cameras, pairs_of(database), pairs_of(database, "matches")


def digest_of(path):
    return hashlib.sha256(path.read_bytes()).digest()


def rewrite(file, target=None, size=(WIDTH, HEIGHT), keeps_tags=True):
    with Image.open(file) as photo:
        photo.resize(size).save(target or file, quality=70, exif=photo.getexif() if keeps_tags else b"")


class DatabaseCase(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        scratch = tempfile.TemporaryDirectory()
        cls.addClassCleanup(scratch.cleanup)
        cls.scene = Path(scratch.name)
        run(["visual-index-scene", ".", "-n", str(N_PHOTOS), "--size", f"{WIDTH}x{HEIGHT}"], cls.scene)

    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)
        self.photos = Path(shutil.copytree(self.scene / "images", self.folder / "photos"))
        self.files = sorted(self.photos.iterdir())
        self.database = self.folder / "database.db"

    def start(self, *arguments):
        process = subprocess.Popen(["visual-index", "match", *arguments], cwd=self.folder, text=True,
                                   errors="replace", stderr=subprocess.PIPE, env=environment(self.folder))
        self.addCleanup(process.communicate)
        self.addCleanup(process.kill)
        return process

    def finish(self, process, succeeds=True):
        messages = process.communicate(timeout=120)[1]
        self.assertEqual(process.returncode == 0, succeeds, messages)
        return messages

    def match(self, *options, output="database.db"):
        return self.finish(self.start("photos", "-o", output, *options))

    def assert_refused(self, cause, *arguments):
        self.assertIn(cause, self.finish(self.start(*arguments, "--project", "refused"), succeeds=False))
        self.assertFalse((self.folder / "refused/catalog.db").exists())

    def colmap(self, *arguments):
        return run(["colmap", *arguments], self.folder, {"QT_QPA_PLATFORM": "offscreen"})

    def count_mapped(self):
        sparse = Path(tempfile.mkdtemp(dir=self.folder))
        self.colmap("mapper", "--database_path=database.db", "--image_path=photos", f"--output_path={sparse}",
                    "--Mapper.ba_global_max_num_iterations=5", "--Mapper.ba_local_max_num_iterations=5",
                    "--Mapper.min_model_size=2")
        return int(np.fromfile(sparse / "0/images.bin", "u8", 1)[0])

    def assert_sound(self):
        self.assertEqual(ask(self.database, "PRAGMA integrity_check"), [("ok",)])
        self.assertEqual(ask(self.database, "PRAGMA foreign_key_check"), [])
        keypoints = keypoints_of(self.database)
        for names, matches in pairs_of(self.database).items():
            for name, rows in zip(names, zip(*matches)):
                self.assertLess(max(rows), len(keypoints[name]))

    def assert_as_if_new(self, *options):
        self.assert_sound()
        self.match(*options, output="new.db")
        self.assertTrue(contents_of(self.database) == contents_of(self.folder / "new.db"))
        (self.folder / "new.db").unlink()

    def assert_matrices_fit_matches(self):
        keypoints = {ids_of(self.database)[name]: rows for name, rows in keypoints_of(self.database).items()}
        calibrations = {}
        for image, params in ask(self.database, f"SELECT image_id, params FROM {WITH_CAMERAS}"):
            focal, x, y = np.frombuffer(params)[:3]
            calibrations[image] = np.array([[focal, 0, x], [0, focal, y], [0, 0, 1]])
        rows = ask(self.database, "SELECT pair_id, data, config, F, E, H FROM two_view_geometries WHERE rows")
        self.assertGreaterEqual(len(rows), N_PHOTOS - 2)
        for pair, data, config, *blobs in rows:
            images = divmod(pair, PAIR_BASE)
            matches = np.frombuffer(data, "u4").reshape(-1, 2)
            a, b = (np.c_[keypoints[image][rows, :2], np.ones(len(rows))]
                    for image, rows in zip(images, matches.T))
            matrix = np.frombuffer(blobs[{3: 0, 2: 1, 6: 2}[config]]).reshape(3, 3)
            if config == 2:
                first, second = (np.linalg.inv(calibrations[image]) for image in images)
                matrix = second.T @ matrix @ first
            mapped = a @ matrix.T
            errors = (np.hypot(*(mapped / mapped[:, 2:] - b)[:, :2].T) if config == 6
                      else abs((mapped * b).sum(1)) / np.hypot(*mapped[:, :2].T))
            self.assertLess(np.median(errors), 3)


class NewDatabase(DatabaseCase):
    def test_colmap_maps_photos_of_any_name_and_the_user_is_told_their_folder(self):
        (self.photos / "day 2").mkdir()
        names = ["day 2/IMG 1 (2).jpg", "#1.jpg", "it's\n\"é\".jpg", os.fsdecode(b"latin-\xe9.jpg")]
        for file, name in zip(self.files, names):
            file.rename(self.photos / name)
        self.assertIn(f"--image_path is {self.photos}\n", self.match())
        self.assertEqual(set(ids_of(self.database)), {*names, *(file.name for file in self.files[4:])})
        self.assertEqual(pairs_of(self.database), pairs_of(self.database, "matches"))
        self.assertEqual(sorted(path.name for path in self.folder.glob("database*")), ["database.db"])
        self.assert_matrices_fit_matches()
        self.assertEqual(self.count_mapped(), N_PHOTOS)

    def test_keypoints_lie_in_the_pixels_as_stored(self):
        for file in self.files:
            Image.open(file).save(file.with_suffix(".png"))
            file.unlink()
        self.match(output="upright.db")
        for orientation, (file, storing) in enumerate(zip(self.files, STORINGS), 2):
            tags = Image.Exif()
            tags[ORIENTATION] = orientation
            Image.open(file.with_suffix(".png")).transpose(storing).save(file.with_suffix(".png"), exif=tags)
        self.match()

        upright, stored = keypoints_of(self.folder / "upright.db"), keypoints_of(self.database)
        places = Image.fromarray(np.arange(WIDTH * HEIGHT, dtype="i4").reshape(HEIGHT, WIDTH))
        for file, storing in zip(self.files, STORINGS):
            name, turned = file.with_suffix(".png").name, places.transpose(storing)
            size = ask(self.database, f"SELECT width, height FROM {WITH_CAMERAS} WHERE name = ?", name)
            self.assertEqual(size, [turned.size])
            (x, y), (u, v) = stored[name][:, :2].T.astype(int), upright[name][:, :2].T.astype(int)
            self.assertGreater(np.mean(np.asarray(turned)[y, x] == v * WIDTH + u), 0.98)
        self.assert_matrices_fit_matches()

    def test_no_keypoint_lies_under_a_mask(self):
        (self.folder / "cover").mkdir()
        mask = Image.new("L", (WIDTH, HEIGHT), 255)
        mask.paste(0, (0, 0, WIDTH // 2, HEIGHT))
        mask.save(self.folder / "cover" / f"{self.files[0].name}.png")
        self.match()
        self.assertLess(keypoints_of(self.database)[self.files[0].name][:, 0].min(), WIDTH / 4)
        self.match("--masks", "cover")
        self.assertGreater(keypoints_of(self.database)[self.files[0].name][:, 0].min(), WIDTH / 2 - 1)

    def test_each_camera_model_starts_as_in_colmap(self):
        Image.new("L", (WIDTH, HEIGHT)).save(self.folder / "untagged.png")
        (self.folder / "list.txt").write_text("untagged.png\n")
        for file in self.files[2:]:
            file.unlink()
        for file in self.files[:2]:
            rewrite(file, keeps_tags=False)
        for model in ("SIMPLE_PINHOLE", "PINHOLE", "SIMPLE_RADIAL", "RADIAL", "OPENCV", "OPENCV_FISHEYE",
                      "FULL_OPENCV", "FOV", "SIMPLE_RADIAL_FISHEYE", "RADIAL_FISHEYE", "THIN_PRISM_FISHEYE"):
            self.match("--camera-model", model)
            self.colmap("feature_importer", f"--database_path={model}.db", "--image_path=.",
                        "--import_path=.", "--image_list_path=list.txt",
                        f"--ImageReader.camera_model={model}")
            self.assertEqual(ask(self.database, "SELECT * FROM cameras"),
                             ask(self.folder / f"{model}.db", "SELECT * FROM cameras"))

    def test_given_parameters_make_one_known_camera(self):
        for file in self.files[3:]:
            file.unlink()
        rewrite(self.files[1], keeps_tags=False)
        for model, given, expected in (
            ("SIMPLE_RADIAL", "480", [480, WIDTH / 2, HEIGHT / 2, 0]),
            ("PINHOLE", "480, 481,239.5 ,1.8e2", [480, 481, 239.5, 180]),
            ("PINHOLE", "480,481,240,180,", [480, 481, 240, 180]),
        ):
            self.match("--camera-model", model, "--camera-params", given)
            [(parameters, is_known)] = ask(self.database, "SELECT params, prior_focal_length FROM cameras")
            self.assertEqual((np.frombuffer(parameters).tolist(), is_known), (expected, 1))
            self.assertFalse(ask(self.database, "SELECT 1 FROM two_view_geometries WHERE rows AND E ISNULL"))

    def test_tags_give_cameras_and_positions(self):
        with Image.open(self.files[0]) as photo:
            gps = photo.getexif().get_ifd(GPS_DIRECTORY)
        rewrite(self.files[1], keeps_tags=False)
        self.match()
        cameras = ask(self.database, "SELECT count (*), prior_focal_length, params FROM images"
                      " JOIN cameras USING (camera_id) GROUP BY camera_id ORDER BY 1")
        self.assertEqual([camera[:2] for camera in cameras], [(1, 0), (N_PHOTOS - 1, 1)])
        self.assertAlmostEqual(np.frombuffer(cameras[1][2])[0], WIDTH, delta=0.05 * WIDTH)
        latitudes = dict(ask(self.database, "SELECT name, abs (prior_tx) FROM images"))
        degrees = sum(float(part) / 60**i for i, part in enumerate(gps[2]))
        self.assertAlmostEqual(latitudes[self.files[0].name], degrees)
        self.assertIsNone(latitudes[self.files[1].name])

        self.match("--single-camera")
        self.assertEqual(ask(self.database, "SELECT prior_focal_length, params FROM cameras"),
                         [cameras[1][1:]])

    def test_a_photo_that_colmap_cannot_read_is_matched_and_named(self):
        Image.open(self.files[0]).save(self.photos / "phone.webp")
        self.files[0].unlink()
        warning = next(line for line in self.match().splitlines() if "undistort" in line)
        self.assertIn("phone.webp", warning)
        self.assertNotIn(".jpg", warning)
        self.assertTrue(any("phone.webp" in pair and rows for pair, rows in pairs_of(self.database).items()))


class Updates(DatabaseCase):
    def change_photos(self):
        """One goes, one changes, and one comes whose name is first and whose camera is new."""
        self.files[-1].unlink()
        rewrite(self.files[2])
        rewrite(self.files[3], self.photos / "0.jpg", (400, 300))
        self.files[3].unlink()

    def test_an_update_keeps_ids_and_gives_the_rows_of_a_new_database(self):
        self.match()
        before = ids_of(self.database)
        self.change_photos()
        self.assertIn("(2 written, 2 removed)", self.match())
        del before[self.files[-1].name], before[self.files[3].name]
        self.assertEqual(ids_of(self.database), {**before, "0.jpg": N_PHOTOS + 1})
        self.assert_as_if_new()
        self.assert_matrices_fit_matches()
        self.match("-k", "2")
        self.assert_as_if_new("-k", "2")

    def test_only_what_changed_is_written(self):
        self.match()
        unchanged = digest_of(self.database)
        self.match()
        self.assertEqual(digest_of(self.database), unchanged)

        change(self.database, "UPDATE cameras SET params = zeroblob (32); UPDATE matches SET cols = 'old';"
               "UPDATE keypoints SET rows = -rows")
        rewrite(self.files[0])
        self.match()
        self.assertEqual(ask(self.database, "SELECT params FROM cameras"), [(bytes(32),)])
        self.assertEqual(ask(self.database, "SELECT image_id FROM keypoints WHERE rows > 0"), [(1,)])
        self.assertEqual(ask(self.database, "SELECT DISTINCT pair_id / ? = 1, cols FROM matches", PAIR_BASE),
                         [(1, 2), (0, "old")])

    def test_rows_that_colmap_has_cleaned_away_come_back(self):
        self.match()
        for kind in ("matches", "features", "images", "all"):
            self.colmap("database_cleaner", "--database_path=database.db", f"--type={kind}")
            self.match()
            self.assert_as_if_new()

    def test_tables_of_later_versions_are_kept_in_step(self):
        self.match()
        change(self.database, WITH_RIGS + AS_VERSION_4)
        frames = set(ask(self.database, "SELECT frame_id, data_id FROM frame_data"))
        self.change_photos()
        for options in ((), ("--camera-model", "OPENCV")):
            self.match(*options)
            self.assert_as_if_new(*options)
            self.assertCountEqual(ask(self.database, "SELECT image_id, camera_id, camera_id FROM images"),
                                  ask(self.database, "SELECT data_id, sensor_id, ref_sensor_id FROM frames"
                                      " LEFT JOIN frame_data USING (frame_id) JOIN rigs USING (rig_id)"))
        kept = frames & set(ask(self.database, "SELECT frame_id, data_id FROM frame_data"))
        self.assertEqual(len(kept), N_PHOTOS - 2)
        (self.photos / "0.jpg").unlink()
        self.match()
        self.assertEqual(ask(self.database, "SELECT ref_sensor_id FROM rigs"), [(1,)])
        self.assertEqual(ask(self.database, "SELECT camera_id FROM cameras"), [(1,)])

    def test_much_work_is_split_into_transactions(self):
        def count_commits():
            return int.from_bytes(self.database.read_bytes()[24:28], "big")

        self.match()
        change(self.database, """
            PRAGMA journal_mode = DELETE;
            WITH RECURSIVE gone (id) AS (VALUES (100) UNION ALL SELECT id + 1 FROM gone WHERE id < 2099)
            INSERT INTO images (image_id, name, camera_id) SELECT id, id || '.jpg', 1 FROM gone;
            INSERT INTO visual_index_images SELECT image_id, '', 0 FROM images WHERE image_id >= 100""")
        before = count_commits()
        self.assertIn("2000 removed", self.match())
        self.assertIn(count_commits() - before, range(3, 10))
        self.assert_as_if_new()

    def test_a_reader_keeps_its_view_and_a_writer_is_waited_for(self):
        self.match()
        self.change_photos()
        self.match(output="warm.db")
        reader, writer = sqlite3.connect(self.database), sqlite3.connect(self.database)
        with closing(reader), closing(writer):
            reader.execute("BEGIN")
            seen = reader.execute("SELECT * FROM keypoints").fetchall()
            writer.execute("BEGIN IMMEDIATE")
            writer.execute("CREATE TABLE notes AS SELECT 'kept'")
            process = self.start("photos", "-o", "database.db")
            self.assertRaises(subprocess.TimeoutExpired, process.wait, 1)
            writer.commit()
            self.finish(process)
            self.assertEqual(reader.execute("SELECT * FROM keypoints").fetchall(), seen)
        self.assertEqual(ask(self.database, "SELECT * FROM notes"), [("kept",)])
        self.assert_as_if_new()

    def test_waiting_for_a_writer_can_be_interrupted(self):
        self.match()
        with closing(sqlite3.connect(self.database)) as writer:
            writer.execute("BEGIN IMMEDIATE")
            process = self.start("photos", "-o", "database.db")
            time.sleep(0.5)
            process.terminate()
            self.assertNotEqual(process.wait(20), 0)

    def test_a_kill_while_writing_leaves_the_old_rows_or_the_new(self):
        self.match(output="old.db")
        self.change_photos()
        self.match(output="wanted.db")
        wanted = contents_of(self.folder / "wanted.db")
        for start in (None, self.folder / "old.db"):
            n_kills = 0
            for nth in (2**i for i in range(12)):
                for path in self.folder.glob("database.db*"):
                    path.unlink()
                if start:
                    shutil.copy(start, self.database)
                watched = [f"--trace-path={self.database}{end}" for end in ("", "-wal", "-journal")]
                killed = subprocess.run(["strace", "-fo", os.devnull, *watched, "--trace=pwrite64",
                                         f"--inject=pwrite64:signal=KILL:when={nth}",
                                         "visual-index", "match", "photos", "-o", "database.db"],
                                        cwd=self.folder, env=environment(self.folder), capture_output=True)
                if killed.returncode == 0:
                    break
                n_kills += 1
                if start and nth % 3 == 1:
                    self.assertTrue(contents_of(self.database) in (contents_of(start), wanted))
                self.match()
                self.assertTrue(contents_of(self.database) == wanted)
            self.assertGreater(n_kills, 4)


class Refusals(DatabaseCase):
    def test_no_file_of_another_maker_is_touched(self):
        self.colmap("database_creator", "--database_path=theirs.db")
        (self.folder / "notes.txt").write_text("mine")
        for name, cause in (("theirs.db", "did not make"), ("notes.txt", "holds text"),
                            (f"photos/{self.files[0].name}", "holds a photo")):
            before = digest_of(self.folder / name)
            self.assert_refused(cause, "photos", "-o", name)
            self.assertEqual(digest_of(self.folder / name), before)

    def test_what_cannot_be_written_is_refused_before_any_work(self):
        os.mkfifo(self.folder / "pipe")
        self.assert_refused("-o database.db", "photos")
        self.assert_refused("not a plain file", "photos", "-o", "pipe")
        self.assert_refused("missing/database.db", "photos", "-o", "missing/database.db")
        self.assert_refused("named twice", "photos", "-o", "both", "--report", "both")
        self.assert_refused("SIMPLE_RADIAL", "photos", "-o", "database.db", "--camera-model", "PINHOL")
        for given, cause in ("480,5", "4 numbers"), ("35mm", "pixels"), ("1,,2", "commas"), ("0", "starts"):
            self.assert_refused(cause, "photos", "-o", "database.db", "--camera-params", given)
        rewrite(self.files[1], size=(400, 300))
        for flag in "--single-camera", "--camera-params=480":
            self.assert_refused("400 x 300", "photos", "-o", "database.db", flag)
        self.assertFalse(self.database.exists())


class OwnFeatures(DatabaseCase):
    def test_it_only_gains_the_pairs_that_it_lacks(self):
        self.colmap("feature_extractor", "--database_path=database.db", "--image_path=photos",
                    "--SiftExtraction.use_gpu=0", "--SiftExtraction.first_octave=0",
                    "--ImageReader.single_camera=1")
        ids = ids_of(self.database)
        first, second = sorted(ids[file.name] for file in self.files[2:4])
        tried = first * PAIR_BASE + second
        change(self.database, f"INSERT INTO matches VALUES ({tried}, 0, 2, NULL);"
               f"INSERT INTO two_view_geometries (pair_id, rows, cols, config) VALUES ({tried}, 0, 2, 0);"
               "ALTER TABLE two_view_geometries ADD camera1 BLOB")

        def dump():
            with closing(sqlite3.connect(self.database)) as connection:
                return set(connection.iterdump())

        before = dump()
        self.assert_refused("into that database", "database.db", "-o", "other.db")
        self.assertIn("tried before: 1", self.finish(self.start("database.db")))
        after = dump()
        self.assertLess(before, after)
        self.assertEqual({line.split()[2] for line in after - before}, {'"matches"', '"two_view_geometries"'})
        self.assert_matrices_fit_matches()
        self.finish(self.start("database.db", "-o", "./database.db"))
        self.assertEqual(dump(), after)
        self.assertEqual(self.count_mapped(), N_PHOTOS)
