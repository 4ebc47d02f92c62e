"""`pairs --slurm` on a real Slurm cluster, and the commands that other schedulers use."""

import contextlib
import json
import os
import signal
import subprocess
import tempfile
import unittest
from pathlib import Path

from support.colmap_rows import read_rows
from support.doc_snippets import run_page
from support.slurm_cluster import obstacle, running_cluster, wait_until

# Neither a shell nor Slurm may make anything of these.
PHOTOS = "-photos $(touch broken) 'of\" `touch broken` \\;\n"
PROJECT = "pro ject %j $HOME '\" *"
EXCLUDED = "never $0 %A.txt"


def read_tree(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


class ClusterCase(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        cls.environment = {**os.environ, "XDG_STATE_HOME": str(cls.folder / "state")}
        # Four orders of extraction.
        scene = ["visual-index-scene", cls.folder / "scene", "-n", "200", "--size", "48x36"]
        subprocess.run(scene, check=True, capture_output=True)
        (cls.folder / "scene" / "images").rename(cls.folder / PHOTOS)

    def start(self, *arguments):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        words = ["visual-index", *arguments]
        process = subprocess.Popen(words, cwd=self.folder, env=self.environment, **pipes)
        self.addCleanup(process.communicate)
        self.addCleanup(process.kill)
        return process

    def finish(self, process, status=0):
        out, err = process.communicate(timeout=200)
        self.assertEqual(process.returncode, status, err)
        return out, err

    def command(self, *arguments, status=0):
        return self.finish(self.start(*arguments), status)


class OtherSchedulers(ClusterCase):
    def test_the_manuals_loops_give_the_pairs_of_one_machine(self):
        (self.folder / "photos").symlink_to(PHOTOS)
        self.assertEqual(run_page("cluster.md", self.folder), 2)
        expected = self.command("pairs", "photos", "--project=one")[0]
        for name in ("pairs.txt", "python-pairs.txt"):
            self.assertEqual((self.folder / name).read_text(), expected)

    def test_merge_and_shard_are_tasks(self):
        tasks = [{"id": "merge", "kind": "visual_index.merge", "options": {"inputs": [PHOTOS]}}]
        for i in 0, 1:
            options = {"shard": i, "shards": 2}
            tasks.append({"id": str(i), "kind": "visual_index.shard", "after": ["merge"], "options": options})
        pipeline = {"defaults": {"project": "tasks"}, "tasks": tasks}
        (self.folder / "pipeline.json").write_text(json.dumps(pipeline))
        self.command("run", "pipeline.json")
        self.assertIn("Indexing: 1 work unit", self.command("merge", "--project=tasks", "--", PHOTOS)[1])

    def test_mistakes_are_named(self):
        os.mkfifo(self.folder / "pipe")
        for arguments, status, message in [
            (("shard", "--project=none", "--shard=0", "--shards=1"), 1, "`visual-index merge` writes them"),
            (("shard", "--project=none", "--shard=2", "--shards=2"), 2, "--shard from 0"),
            (("merge", "--project=early", "--output=no/folder", "--", PHOTOS), 1, "no/folder"),
            (("pairs", "--shards=3", "."), 2, "go with --slurm"),
            (("pairs", "--slurm", "--shards=0", "."), 2, "at least 1"),
            (("pairs", "--slurm", "--sbatch=short", "."), 2, "options for sbatch"),
            (("pairs", "--slurm", "--project=none", "missing"), 1, "missing"),
            (("pairs", "--slurm", "--project=none", "pipe"), 1, "other machines cannot read pipe"),
        ]:
            with self.subTest(arguments):
                self.assertIn(message, self.command(*arguments, status=status)[1])
        self.assertFalse((self.folder / "none").exists())


class Slurm(ClusterCase):
    @classmethod
    def setUpClass(cls):
        if obstacle() is not None:
            return
        super().setUpClass()
        home = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        cls.cluster = cls.enterClassContext(running_cluster(home))
        cls.environment = {**cls.cluster.environment, "XDG_STATE_HOME": str(cls.folder / "state")}

    def setUp(self):
        if obstacle() is not None:
            self.skipTest(obstacle())

    def results(self, project):
        return list((self.folder / project / "shards").glob("?" * 64))

    @contextlib.contextmanager
    def held_run(self, project, *arguments):
        """A run whose second shard has done one of two work units, and waits: its log is a full pipe."""
        array = self.cluster.next_job() + 1
        log = self.folder / project / "slurm" / f"{array}_1.log"
        log.parent.mkdir(parents=True)
        (log.parent / ".visual-index").touch()
        os.mkfifo(log)
        with open(os.open(log, os.O_RDWR | os.O_NONBLOCK), "wb", buffering=0) as pipe:
            while pipe.write(b"."):
                pass
            process = self.start("pairs", "--slurm", "--shards=2", f"--project={project}", *arguments)
            wait_until(lambda: len(self.results(project)) == 3 or process.poll() is not None, "the shards")
            self.assertIsNone(process.poll(), process.poll() is not None and process.communicate()[1])
            log.unlink()
            yield process, array

    def test_a_rerun_repeats_only_what_a_killed_shard_left_and_gives_the_bytes_of_one_machine(self):
        (self.folder / EXCLUDED).write_text("photo-00001.jpg photo-00002.jpg\n")
        run = ("-k", "3", "--no-priors", "--format=json", f"--exclude={EXCLUDED}", "--", PHOTOS)
        expected = self.command("pairs", "--project=one", *run)[0]
        with self.held_run(PROJECT, *run) as (process, array):
            self.cluster.call("scancel", "--signal=KILL", "--full", f"{array}_1")
        err = self.finish(process, 1)[1]
        self.assertIn(f"Shard 1 of job {array} ended as", err)
        self.assertIn("1 shard failed", err)
        self.assertTrue(self.cluster.is_idle())

        out, err = self.command("pairs", "--slurm", "--shards=2", f"--project={PROJECT}", *run)
        self.assertIn("Extracting features: 1 work unit in 1 shard", err)
        for phase in "Indexing", "Searching", "Verifying pairs":
            self.assertIn(f"\n{phase}: 1 work unit", err)
        self.assertIn("200 photos (0 extracted)", err)
        self.assertEqual(out, expected)
        ours, theirs = self.folder / PROJECT, self.folder / "one"
        self.assertTrue(read_tree(ours / "assets") == read_tree(theirs / "assets"))
        self.assertEqual(sorted(os.listdir(ours)), sorted(os.listdir(theirs)))
        self.assertEqual(list(self.folder.rglob("broken")), [])

    def test_match_writes_the_database_of_one_machine(self):
        few = self.folder / "few"
        subprocess.run(["visual-index-scene", few, "-n", "3", "--size", "80x60"], check=True)
        run = ("match", "--detail=full", "--single-camera", "few/images")
        self.command(*run, "--project=few/one", "-o", "few/one.db")
        self.command("pairs", "--project=few/many", "few/images")
        out, err = self.command(*run, "--project=few/many", "-o", "few/many.db", "--slurm")
        for phase in "Extracting fine features", "Matching pairs":
            self.assertIn(f"{phase}: 1 work unit in 1 shard", err)
        self.assertIn("(0 matched now)", err)
        self.assertEqual(out, "")
        self.assertTrue(read_rows(few / "many.db") == read_rows(few / "one.db"))

    def test_ctrl_c_cancels_the_jobs_which_had_the_users_options(self):
        options = ("--sbatch=-p other --comment='a b'", "--sbatch=--time=7", "--sbatch-merge=-t 9")
        with self.held_run("stopped", *options, "--threads=2", "--", PHOTOS) as (process, array):
            queue = self.cluster.call("squeue", "--noheader", "--array", "--format=%i %P %k %l %C %E")
            self.assertIn(f"{array}_1 other a b 7:00 2 ", queue)
            self.assertIn(f"{array + 1} other a b 9:00 2 afterok:{array}", queue)
            self.assertIn("Another", self.command("pairs", "--slurm", "--project=stopped", status=1)[1])

            process.send_signal(signal.SIGINT)
            self.assertIn("Stopped", self.finish(process, 130)[1])
        wait_until(self.cluster.is_idle, "the jobs to end")
        states = self.cluster.call("squeue", "--noheader", "--states=all", "--array", "--format=%i %T")
        self.assertIn(f"{array}_1 CANCELLED\n", states)
        self.assertIn(f"{array + 1} CANCELLED\n", states)
        self.assertEqual(len(self.results("stopped")), 3)

    def test_a_rerun_waits_for_the_jobs_of_a_run_that_lost_its_terminal(self):
        # Under nohup the run would inherit that it ignores the signal.
        self.addCleanup(signal.signal, signal.SIGHUP, signal.signal(signal.SIGHUP, signal.SIG_DFL))
        with self.held_run("left", "--", PHOTOS) as (process, array):
            process.send_signal(signal.SIGHUP)
            process.wait()
            rerun = self.start("pairs", "--slurm", "--project=left", "--", PHOTOS)
            self.assertIn("of an earlier run", rerun.stderr.readline())
            self.assertEqual(self.cluster.next_job(), array + 3)
            rerun.terminate()
            self.finish(rerun, 130)
        wait_until(self.cluster.is_idle, "the jobs to end")

    def test_a_refusal_and_a_failed_job_are_explained(self):
        (self.folder / "empty").mkdir()
        for option, message in [
            ("--sbatch=-p absent", "nvalid partition"),
            ("--project=a\\b", "backslash"),
            ("--fresh", "There are no photos"),
        ]:
            with self.subTest(option):
                err = self.command("pairs", "--slurm", "--project=no", option, "empty", status=1)[1]
                self.assertIn(message, err)
