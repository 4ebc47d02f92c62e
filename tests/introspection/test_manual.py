"""The examples, the manual's snippets, the type stubs and the reference."""

import os
import re
import shutil
import sys
from pathlib import Path

from support.doc_snippets import SOURCE_ROOT, run, run_page
from support.scene_case import SceneCase

BUILT = Path(os.environ["BUILD_ROOT"]) / "introspection"


class Manual(SceneCase):
    def test_the_examples_print_what_the_command_prints(self):
        expected = self.run_here("visual-index", "pairs", "photos", "--project", "apart")
        examples = SOURCE_ROOT / "introspection/examples"
        self.assertIn("photo-00000.jpg photo-00001.jpg\n", expected)
        self.assertEqual(self.run_here(sys.executable, examples / "pairs.py", "photos"), expected)
        self.assertEqual(self.run_here("gjs", examples / "pairs.js", "photos"), expected)

    def test_the_bindings_page_runs(self):
        (self.folder / "night").mkdir()
        for name in ("photo-00001.jpg", "photo-00002.jpg"):
            shutil.copy(self.folder / "photos" / name, self.folder / "night")
        self.assertGreaterEqual(run_page("bindings.md", self.folder), 9)
        self.assertIn("photo-00001.jpg photo-00002.jpg", (self.folder / "query-pairs.txt").read_text())

    def test_the_pipelines_page_runs(self):
        self.assertGreaterEqual(run_page("pipelines.md", self.folder), 1)

    def test_the_stubs_accept_right_calls_and_catch_wrong_ones(self):
        stubs = self.folder / "stubs/gi/repository"
        stubs.mkdir(parents=True)
        for package in (stubs, stubs.parent):
            (package / "__init__.pyi").touch()
        for stub in BUILT.glob("*.pyi"):
            shutil.copy(stub, stubs)
        (self.folder / "typed.py").write_text(
            "from gi.repository import TaskGraph, VisualIndex\n"
            "result = VisualIndex.find_pairs('photos', k=20)\n"
            "name: str = result.get_photo(0).name + result.names[0]\n"
            "state: TaskGraph.State = TaskGraph.Graph.load('a.json').get_state()\n"
            "result.save(3)  # type: ignore[arg-type]\n"
            "count: str = result.get_n_pairs()  # type: ignore[assignment]\n"
        )
        # With no site packages, since checking NumPy's own stubs would take ten times as long.
        command = ["mypy", "--warn-unused-ignores", "--no-site-packages", "--cache-dir=/dev/null", "typed.py"]
        run(command, self.folder, {"MYPYPATH": "stubs", "PYTHONPATH": ""})

    def test_the_reference_has_no_broken_link(self):
        for namespace, page in (("TaskGraph", "class.Scheduler.html"), ("VisualIndex", "class.Project.html")):
            self.run_here(
                *("gi-docgen", "generate", "--quiet", "--fatal-warnings", "--add-include-path", BUILT),
                *("--config", SOURCE_ROOT / f"introspection/{namespace}.toml", BUILT / f"{namespace}-1.gir"),
            )
            self.assertTrue(re.search("run_async", (self.folder / f"{namespace}-1" / page).read_text()))
