"""No command loses what the user has: their files, their lists, or the features that a project keeps."""

import json
import os
import shutil
import sqlite3
import struct
import subprocess

import numpy as np
from cli.vector_commands import CommandCase


class PhotoCase(CommandCase):
    def make_photos(self, name, count=6, seed=1):
        scene = self.folder / "scene"
        options = ["-n", f"{count}", "--size=320x240", f"--seed={seed}"]
        subprocess.run(["visual-index-scene", scene, *options], check=True)
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (scene / "images").rename(self.folder / name)
        shutil.rmtree(scene)
        return sorted(os.path.join(name, photo) for photo in os.listdir(self.folder / name))

    def pairs(self, *arguments, status=0):
        return self.run_program("pairs", *arguments, status=status)[1]

    def write(self, name, content):
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / name).write_text(content)

    def heed_permissions(self):
        if os.geteuid() == 0:
            self.launcher = ["setpriv", "--inh-caps=-all", "--bounding-set=-all"]

    def snapshot(self, name):
        return {path: path.read_bytes() for path in (self.folder / name).rglob("*") if path.is_file()}


class Outputs(PhotoCase):
    def test_no_output_replaces_data_of_another_kind(self):
        photo = self.make_photos("photos", 3)[0]
        self.save("base.npy", np.random.default_rng(1).random((50, 8), "f4"))
        self.save("other.npy", np.ones((5, 8), "f4"))
        self.write("plain.ppm.bak", "P2\n1 1\n255\n7\n")
        self.write("sfm_data.json", '{\n "views": []}')
        self.write("notes.txt", "mine")
        self.pairs("photos", "--report", "report.html")
        self.vectors("build", "base.npy", "-o", "index")
        commands = [
            (["pairs", "photos", "-o"], [photo, "plain.ppm.bak", "sfm_data.json", "other.npy", "index"]),
            (["pairs", "photos", "-o"], ["report.html"]),
            (["pairs", "photos", "--report"], [photo, "sfm_data.json", "index", "notes.txt"]),
            (["vectors", "build", "base.npy", "-o"], [photo, "other.npy", "notes.txt"]),
            (["vectors", "search", "index", "base.npy", "-o"], ["other.npy"]),
            (["vectors", "fit", "base.npy", "--major=2", "-o"], ["index", "notes.txt"]),
        ]
        for command, targets in commands:
            for target in targets:
                with self.subTest(command=command, target=target):
                    before = self.read(target)
                    self.assertIn("would replace", self.run_program(*command, target, status=1)[1])
                    self.assertEqual(self.read(target), before)

    def test_an_output_replaces_an_earlier_one(self):
        self.make_photos("photos", 3)
        self.save("base.npy", np.random.default_rng(1).random((50, 8), "f4"))
        for index_format in ("faiss", "native", "faiss"):
            self.pairs("photos", "-o", "pairs.json", "--report", "report.html")
            self.vectors("build", "base.npy", "-o", "index", "--format", index_format)
            self.vectors("search", "index", "base.npy", "-o", "ids.npy", "--distances", "distances.fvecs")
        self.assertEqual(len(json.loads(self.read("pairs.json"))["photos"]), 3)

    def test_no_output_replaces_a_file_of_the_project(self):
        photos = self.make_photos("photos", 3)
        self.write("list.txt", "\n".join(photos))
        self.pairs("list.txt", "--project=map")
        os.link(self.folder / "list.txt", self.folder / "link.txt")
        for target in ("list.txt", "link.txt", "map/lock", "map/catalog.db-journal"):
            self.pairs("--project=map", "-o", target, status=1)
            self.run_program("query", photos[0], "--project=map", "-o", target, status=1)
        self.assertEqual(self.read("list.txt").decode().split(), photos)

    def test_no_folder_is_filled_inside_an_input(self):
        self.make_photos("photos", 3)
        os.symlink("photos", self.folder / "link")
        self.pairs("photos", "--project=map")
        for command in "match --hloc", "split -o", "reconstruct -o":
            for rest in "photos photos", "photos/a/b photos", "link/a photos", "photos/a --project=map":
                with self.subTest(command=command, rest=rest):
                    said = self.run_program(*command.split(), *rest.split(), status=1)[1]
                    self.assertIn("would change the input", said)
        self.assertEqual(len(os.listdir(self.folder / "photos")), 3)

    def test_no_two_outputs_lead_to_one_file(self):
        self.make_photos("photos", 3)
        (self.folder / "out").mkdir()
        os.symlink("out", self.folder / "link")
        for command in ("match --hloc out -o link/matches.h5", "split -o out --report out/group-1.txt",
                        "reconstruct -o out --report out/database.db", "pairs -o out/a --report link/a"):
            self.assertIn("named twice", self.run_program(*command.split(), "photos", status=1)[1])

        def task(name, kind, *after, **options):
            return {"id": name, "kind": f"visual_index.{kind}", "after": after, "options": options}

        first = [task("import", "import", inputs=["photos"], project="map"),
                 task("list", "export", "import", output="out/pairs.txt")]
        for second in (
            task("beside", "export", "import", output="link/pairs.txt"),
            task("after", "export", "list", report="out/pairs.txt"),
            task("folder", "hloc", "import", hloc="out"),
            task("apart", "select", inputs=["photos"], output="out/pairs.txt"),
        ):
            self.write("job.json", json.dumps({"tasks": [*first, second]}))
            self.assertIn("named twice", self.run_program("run", "job.json", status=1)[1])
        self.assertEqual(os.listdir(self.folder / "out"), [])
        self.assertFalse((self.folder / "map").exists())
        unkept = [task(name, "export", "import", output="/dev/null") for name in "ab"]
        self.write("job.json", json.dumps({"tasks": first + unkept}))
        self.run_program("run", "job.json")

    def test_a_descriptor_is_written_in_place(self):
        self.make_photos("photos", 3)
        os.symlink("/dev/fd/1", self.folder / "link")
        for target in ("/dev/fd/1", "/proc/self/fd/1", "/dev/stdout", "link"):
            self.write("log", "earlier\n")
            self.launcher = ["sh", "-c", '"$@" >> log', "sh"]
            self.pairs("photos", "-o", target)
            self.assertRegex(self.read("log").decode(), "^earlier\nphoto-")

    def test_a_file_that_cannot_be_read_is_not_replaced(self):
        self.make_photos("photos", 3)
        self.write("closed", "mine")
        (self.folder / "closed").chmod(0o200)
        self.heed_permissions()
        self.assertIn("would replace", self.pairs("photos", "-o", "closed", status=1))

    def test_a_link_that_leads_nowhere_yet_stays_a_link(self):
        self.make_photos("photos", 3)
        os.symlink("drive/pairs.txt", self.folder / "link")
        self.pairs("photos", "-o", "link", status=1)
        (self.folder / "drive").mkdir()
        self.pairs("photos", "-o", "link")
        self.assertTrue(self.read("drive/pairs.txt").startswith(b"photo-"))

    def test_a_format_beats_the_extension(self):
        photos = self.make_photos("photos", 3)
        self.pairs("photos", "--project=map", "-o", "list.json", "--format=colmap")
        self.assertTrue(self.read("list.json").startswith(b"photo-"))
        self.run_program("query", photos[0], "--project=map", "-o", "answer.JSON")
        self.assertIn("pairs", json.loads(self.read("answer.JSON")))

    def test_names_that_no_list_can_hold_do_not_stop_a_report(self):
        self.make_photos("site/Flight 1", 3)
        self.assertIn("Only the report", self.pairs("site", "--report", "report.html"))
        self.assertIn(b"Flight 1", self.read("report.html"))
        self.pairs("site", "--report", "report.html", "-o", "pairs.txt", status=1)


class OnlyNew(PhotoCase):
    def setUp(self):
        super().setUp()
        self.make_photos("photos")
        self.all = self.run_program("pairs", "photos", "--project=other")[0].encode()

    def test_a_second_run_leaves_the_list(self):
        for _ in range(2):
            said = self.pairs("photos", "--only-new", "-o", "new.txt")
            self.assertEqual(self.read("new.txt"), self.all)
        self.assertIn("export: 0 of", said)

    def test_a_list_that_nobody_keeps_exports_nothing(self):
        self.pairs("photos", "-o", "/dev/null")
        self.pairs("photos", "-o", "trial.txt", "--no-remember")
        controller, terminal = os.openpty()
        self.pairs("photos", "-o", os.ttyname(terminal))
        self.assertIn(b"photo-", os.read(controller, 100))
        os.close(controller)
        os.close(terminal)
        self.assertEqual(self.run_program("pairs", "photos", "--only-new")[0].encode(), self.all)

    def test_a_job_that_fails_later_exports_nothing(self):
        tasks = [
            {"id": "import", "kind": "visual_index.import",
             "options": {"inputs": ["photos"], "project": "map"}},
            {"id": "export", "kind": "visual_index.export", "after": ["import"],
             "options": {"output": "new.txt"}},
            {"id": "later", "kind": "visual_index.vectors.build", "after": ["export"],
             "options": {"vectors": "later.npy", "output": "index"}},
        ]  # fmt: skip
        self.write("job.json", json.dumps({"tasks": tasks}))
        self.run_program("run", "job.json", status=1)
        shutil.copytree(self.folder / "map", self.folder / "failed")
        self.assertEqual(self.run_program("pairs", "--project=failed", "--only-new")[0].encode(), self.all)
        self.save("later.npy", np.eye(4, dtype="f4"))
        self.run_program("run", "job.json")
        self.assertEqual(self.run_program("pairs", "--project=map", "--only-new")[0], "")


class Projects(PhotoCase):
    def test_a_refused_command_changes_nothing(self):
        self.make_photos("photos")
        self.make_photos("others", 2, seed=2)
        self.write("pairs.txt", "no.jpg such.jpg\n")
        self.pairs("photos", "--project=map")
        before = self.snapshot("map")
        wrong = ["--format=openmvg", "--include=pairs.txt", "--exclude=missing.txt", "--scope=between",
                 "--output=no/such.txt", "--database=missing.db", "--masks=missing"]  # fmt: skip
        for command in ("pairs", "merge"):
            for option in wrong:
                with self.subTest(command=command, option=option):
                    self.run_program(command, "others", "--project=map", "--fresh", option, status=1)
                    self.run_program(command, "others", "--project=map", option, status=1)
                    self.run_program(command, "others", "--project=new", option, status=1)
                    self.assertEqual(self.snapshot("map"), before)
                    self.assertFalse((self.folder / "new").exists())

    def test_inputs_without_a_readable_photo_replace_nothing(self):
        photo = self.make_photos("photos", 3)[0]
        self.pairs("photos", "--project=map")
        before = self.snapshot("map")
        self.write("broken/a.jpg", "no photo")
        (self.folder / "broken/b.jpg").write_bytes(self.read(photo)[:300])
        for command in "pairs --fresh", "pairs", "pairs --method=orb-lsh", "select --fresh", "merge --fresh":
            said = self.run_program(*command.split(), "broken", "--project=map", status=1)[1]
            self.assertRegex(said, "no photo that can be read.*a.jpg")
            self.assertEqual(self.snapshot("map"), before)
        shutil.copy(self.folder / photo, self.folder / "broken/c.jpg")
        self.assertIn("(1 extracted)", self.pairs("broken", "--project=map", "--fresh"))

    def test_features_with_no_other_source_go_only_with_fresh(self):
        self.make_photos("photos", 3)
        self.save("global.npy", np.random.default_rng(1).random((5, 8), "f4"))
        self.write("global.txt", "a\nb\nc\nd\ne\n")
        self.pairs("global.npy", "--project=map")
        os.remove(self.folder / "global.npy")
        before = self.snapshot("map")
        self.assertIn("no other source", self.pairs("photos", "--project=map", status=1))
        self.assertEqual(self.snapshot("map"), before)
        self.pairs("photos", "--project=map", "--fresh")

    def test_inputs_that_are_gone_are_replaced_only_by_their_own_photos(self):
        self.make_photos("drive", 3)
        self.make_photos("local", 2, seed=2)
        self.pairs("drive", "--project=map")
        os.rename(self.folder / "drive", self.folder / "moved")
        (self.folder / "drive").mkdir()
        for photo in list((self.folder / "local").iterdir()):
            photo.rename(photo.with_name("other-" + photo.name))
        before = self.snapshot("map")
        self.assertIn("no other source", self.pairs("local", "--project=map", status=1))
        self.assertEqual(self.snapshot("map"), before)
        self.assertIn("(0 extracted)", self.pairs("moved", "--project=map"))

    def test_a_refused_branch_changes_nothing(self):
        self.make_photos("photos", 3)
        self.make_photos("others", 2, seed=2)
        self.pairs("photos", "--project=map")
        before = self.snapshot("map")
        afresh, listing = {"inputs": ["others"], "fresh": True}, {"output": "a.txt"}
        for fork in "import", "pairs":
            for wrong in {"output": "no/such.txt"}, {"format": "openmvg"}:
                tasks = [
                    {"id": "import", "kind": "visual_index.import", "options": afresh},
                    {"id": "pairs", "kind": "visual_index.pairs", "after": ["import"]},
                    {"id": "good", "kind": "visual_index.export", "after": ["pairs"], "options": listing},
                    {"id": "bad", "kind": "visual_index.export", "after": [fork], "options": wrong},
                ]
                self.write("job.json", json.dumps({"defaults": {"project": "map"}, "tasks": tasks}))
                self.run_program("run", "job.json", status=1)
                self.assertEqual(self.snapshot("map"), before)

    def test_a_users_files_with_our_names_stay(self):
        self.make_photos("photos", 3)
        for names in (["catalog.db"], ["catalog.db", "lock"], ["catalog.db-journal"],
                      ["catalog.db-discarded"], ["shards/orders", "shards/" + "a" * 64],
                      ["slurm/job.sh", "slurm/12.out"]):  # fmt: skip
            with self.subTest(names=names):
                for name in names:
                    self.write(f"mine/{name}", "the user's own")
                before = self.snapshot("mine")
                for command in ("pairs photos", "merge photos", "check", "compact", "pairs photos --fresh"):
                    self.start(*command.split(), "--project=mine").communicate()
                self.assertLessEqual(before.items(), self.snapshot("mine").items())
                shutil.rmtree(self.folder / "mine")

    def test_photos_that_are_out_of_sight_keep_their_features(self):
        self.make_photos("photos/local", 3)
        self.make_photos("drive", 4, seed=2)
        os.symlink("../drive", self.folder / "photos/external")
        self.pairs("photos", "--project=map")
        os.rename(self.folder / "drive", self.folder / "away")
        self.assertIn("external", self.pairs("photos", "--project=map"))
        self.run_program("compact", "--project=map")
        (self.folder / "drive").mkdir()
        os.rename(self.folder / "away", self.folder / "drive")
        self.assertIn("7 photos (0 extracted)", self.pairs("photos", "--project=map"))

        os.rename(self.folder / "drive", self.folder / "away")
        (self.folder / "drive").mkdir()
        self.assertEqual(self.pairs("photos", "--project=map").count("external is empty now"), 1)

    def test_a_photo_that_cannot_be_read_keeps_its_features(self):
        photo = self.folder / self.make_photos("photos", 3)[0]
        self.heed_permissions()
        self.pairs("photos", "--project=map")
        photo.chmod(0)
        self.assertIn("1 skipped", self.pairs("photos", "--project=map"))
        self.run_program("compact", "--project=map")
        photo.chmod(0o644)
        self.assertIn("3 photos (0 extracted)", self.pairs("photos", "--project=map"))

    def test_nothing_of_a_deleted_photo_remains_after_compact(self):
        photos = self.make_photos("photos", 90)
        self.pairs(*photos, "--project=map", "--no-verify")
        with sqlite3.connect(self.folder / "map/catalog.db") as catalog:
            query = "SELECT name, latitude FROM photos WHERE instr(name, ?)"
            rows = catalog.execute(query, [b"5.jpg"]).fetchall()
        traces = [trace for name, latitude in rows for trace in (name, struct.pack(">d", latitude))]
        self.assertEqual(len(traces), 18)
        for name, _ in rows:
            os.remove(self.folder / "photos" / name.decode())
        left = [photo for photo in photos if not photo.endswith("5.jpg")]
        self.pairs(*left, "--project=map", "--no-verify")
        self.run_program("compact", "--project=map")
        held = b"".join({**self.snapshot("map"), **self.snapshot("state")}.values())
        self.assertEqual([trace for trace in traces if trace in held], [])
        self.run_program("check", "--project=map")


class Cache(PhotoCase):
    def count_projects(self):
        return len(os.listdir(self.folder / "cache/visual-index"))

    def test_a_growing_glob_keeps_its_project(self):
        photos = self.make_photos("photos")
        earlier = self.run_program("pairs", *photos[:5], "--only-new")[0]
        later, said = self.run_program("pairs", *reversed(photos), "--only-new")
        self.assertIn("(1 extracted)", said)
        self.assertFalse(set(earlier.splitlines()) & set(later.splitlines()))
        self.assertEqual(self.count_projects(), 1)

    def test_further_folders_in_any_order_grow_one_project(self):
        for seed, name in enumerate("abc"):
            self.make_photos(name, 3, seed)
        for inputs, extracted in (("a", 3), ("ba", 3), ("ab", 0), ("cab", 3)):
            self.assertIn(f"({extracted} extracted)", self.pairs(*inputs))
            self.assertEqual(self.count_projects(), 1)
        self.assertRegex(self.run_program("status", "a")[0], "photos: +9")
        self.run_program("cache", "clear", "b")
        self.assertEqual(self.count_projects(), 0)

    def test_no_photo_is_extracted_twice(self):
        photos = self.make_photos("site/a", 4)
        self.make_photos("site/b", 4, seed=2)
        self.pairs("site/a")
        self.pairs("site/b")
        for inputs in (["site/a", "site/b"], ["site/a"], ["site"], photos):
            self.assertIn("(0 extracted)", self.pairs(*inputs))
        os.rename(self.folder / "site", self.folder / "moved")
        borrowed, said = self.run_program("pairs", "moved", "--format=json")
        self.assertIn("(0 extracted)", said)
        self.assertEqual(borrowed, self.run_program("pairs", "moved", "--format=json", "--fresh")[0])

    def test_clearing_leaves_no_path(self):
        self.make_photos("private", 3)
        self.pairs("private")
        task = {"id": "import", "kind": "visual_index.import", "options": {"inputs": ["private"]}}
        self.write("job.json", json.dumps({"tasks": [task]}))
        self.run_program("run", "job.json")
        self.run_program("cache", "clear")
        self.assertEqual(self.count_projects(), 0)
        self.assertNotIn(b"private", b"".join(self.snapshot("state").values()))
