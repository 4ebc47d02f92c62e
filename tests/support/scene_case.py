"""A test case whose folder holds a small generated scene as `photos`."""

import tempfile
import unittest
from pathlib import Path

from support.doc_snippets import run


class SceneCase(unittest.TestCase):
    folder: Path

    @classmethod
    def setUpClass(cls) -> None:
        scratch = tempfile.TemporaryDirectory()
        cls.addClassCleanup(scratch.cleanup)
        cls.folder = Path(scratch.name)
        run(["visual-index-scene", "scene", "-n", "6", "--size", "320x240"], cls.folder)
        (cls.folder / "scene/images").rename(cls.folder / "photos")

    def run_here(self, *command: str | Path) -> str:
        return run(command, self.folder)
