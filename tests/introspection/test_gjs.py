"""The asynchronous calls and the graphs, from GJS."""

from pathlib import Path

from support.scene_case import SceneCase


class Gjs(SceneCase):
    def test_every_asynchronous_call_does_what_the_command_does(self):
        lines = self.run_here("gjs", "-m", Path(__file__).with_name("async-calls.js")).splitlines()
        self.assertEqual(
            lines, ["cancelled", "progress", "6 photos", "query 2", "paused", "completed", "1,0"]
        )
        for name, command in (
            ("saved.txt", ["pairs", "photos"]),
            ("exported.txt", ["pairs", "photos"]),
            ("queried.txt", ["query", "photos/photo-00001.jpg", "--project", "map"]),
        ):
            self.assertEqual((self.folder / name).read_text(), self.run_here("visual-index", *command))
        self.assertIn("photo-00005.jpg", (self.folder / "report.html").read_text())
