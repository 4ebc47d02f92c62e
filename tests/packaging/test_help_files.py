"""The man page through man, and completion by typing into real shells."""

import os
import pty
import re
import shlex
import subprocess
import tempfile
import unittest
from pathlib import Path

BUILT = Path(os.environ["BUILD_ROOT"]) / "packaging"
# What is typed after the program's name, and the arguments that result.
TYPED = {
    "pai\t": "pairs",
    "vectors sea\t": "vectors search",
    "pairs --no-ver\t": "pairs --no-verify",
    "pairs --format openm\t": "pairs --format openmvg",
    "pairs --scope=bet\t": "pairs --scope=between",
    "pairs --fresh my\t": "pairs --fresh 'my photos.txt'",
    "pairs -o my\t": "pairs -o 'my photos.txt'",
    "pairs --include=my\t": "pairs '--include=my photos.txt'",
    "vectors build a.npy --format fa\t": "vectors build a.npy --format faiss",
    "tasks resu\t": "tasks resume",
    "status --no-ver\t": "status --no-ver",
}


def help_of(*command):
    return subprocess.check_output(["visual-index", *command, "--help"], text=True)


def render(page):
    env = {"PATH": os.defpath, "MANWIDTH": "300", "LC_ALL": "C.UTF-8"}
    command = ["man", "--warnings", "-l", BUILT / page]
    return subprocess.run(command, env=env, capture_output=True, text=True, check=True)


class ManPage(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.man = render("visual-index.1")

    def test_it_renders_without_a_warning(self):
        self.assertEqual(self.man.stderr, "")

    def test_each_command_has_its_options(self):
        commands = [[name] for name in re.findall(r"^  (\w+)  ", help_of(), re.MULTILINE)]
        self.assertIn(["pairs"], commands)
        for command in [*commands, ["vectors", "build"], ["vectors", "search"]]:
            section = re.search(rf"^   {' '.join(command)}\n((?:\n|    .*\n)+)", self.man.stdout, re.M)[1]
            in_help = set(re.findall(r"^  (?:-\w, )?(--[\w-]+)", help_of(*command), re.M)) - {"--help"}
            self.assertEqual(set(re.findall(r"^ {7}(?:-\w, )?(--[\w-]+)", section, re.M)), in_help)

    def test_it_has_the_tables_of_the_manual(self):
        self.assertRegex(self.man.stdout, r"(?s)EXIT STATUS.*130 +Stopped.*ENVIRONMENT.*VISUAL_INDEX_SIMD")

    def test_the_window_has_a_page_with_its_options_and_keys(self):
        if not (BUILT.parent / "src/gui/visual-index-manager").exists():
            self.skipTest("The window is not built")
        man = render("visual-index-manager.1")
        self.assertEqual(man.stderr, "")
        self.assertRegex(man.stdout, r"(?s)\[INPUT\.\.\.\].*--project DIR.*KEYS.*Ctrl\+E +Export")
        self.assertNotIn("--help", man.stdout)


class Completion(unittest.TestCase):
    def check(self, shell, setup):
        with tempfile.TemporaryDirectory() as folder:
            (Path(folder) / "my photos.txt").touch()
            record = """visual-index() { printf '%s|' "$@" >>.calls; echo >>.calls; }"""
            keys = [setup, record, *(f"visual-index {typed}" for typed in TYPED), "exit 0\n"]
            keyboard, terminal = pty.openpty()
            self.addCleanup(os.close, keyboard)
            self.addCleanup(os.close, terminal)
            os.write(keyboard, "\n".join(keys).encode())
            env = {"PATH": os.defpath, "HOME": folder, "TERM": "dumb"}
            streams = {"stdin": terminal, "stdout": terminal, "stderr": terminal}
            subprocess.run(shell, cwd=folder, env=env, start_new_session=True, timeout=120, **streams)
            calls = [line.split("|")[:-1] for line in (Path(folder) / ".calls").read_text().splitlines()]
        self.assertEqual(calls, [shlex.split(expected) for expected in TYPED.values()])

    def test_bash(self):
        self.check(["bash", "--norc", "-i"], f"source {shlex.quote(str(BUILT / 'visual-index'))}")

    def test_zsh(self):
        setup = f"fpath=({shlex.quote(str(BUILT))} $fpath); autoload compinit; compinit -u -D"
        self.check(["zsh", "-f", "-i"], setup)
