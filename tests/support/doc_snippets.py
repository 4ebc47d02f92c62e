"""Runs the code blocks of a page of the manual, in their order.

A block whose language is followed by a name is saved as that file. Any other block in sh, python or js is
run, and must print the text block that follows it, if one does. A page's Python blocks build on each other.
"""

import os
import re
import shlex
import subprocess
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

SOURCE_ROOT = Path(os.environ["SOURCE_ROOT"])
BLOCK = re.compile(r"^```(\w+) ?(\S*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
# Runs each block that it is sent, and ends that block's output with a zero byte.
PYTHON_SESSION = """
import ast, sys
names = {"__name__": "__main__"}
for line in sys.stdin:
    exec(ast.literal_eval(line), names)
    print("\\0", flush=True)
"""


def run(command: Sequence[str | Path], folder: Path, env: Mapping[str, str] | None = None) -> str:
    """Returns the standard output of a command that must succeed, with the user's folders inside `folder`."""
    env = environment(folder, env)
    done = subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True, timeout=120)
    if done.returncode != 0:
        raise AssertionError(f"{command} ended with status {done.returncode}:\n{done.stderr}")
    return done.stdout


def environment(folder: Path, env: Mapping[str, str] | None = None) -> dict[str, str]:
    homes = {"XDG_CACHE_HOME": str(folder / "cache"), "XDG_STATE_HOME": str(folder / "state")}
    return {**os.environ, **homes, **(env or {})}


def run_python(session: "subprocess.Popen[str]", code: str) -> str:
    assert session.stdin and session.stdout
    print(repr(code), file=session.stdin, flush=True)
    out = ""
    for line in session.stdout:
        out += line
        if out.endswith("\0\n"):
            return out[:-2]
    raise AssertionError(f"This failed:\n{code}")


def run_page(page: str, folder: Path, env: Mapping[str, str] | None = None) -> int:
    """Returns how many blocks were run."""
    count, out = 0, ""
    # The python3 of the manual is the one that has gi.
    shell_setup = f'python3() {{ {shlex.quote(sys.executable)} "$@"; }}\n'
    with subprocess.Popen(
        [sys.executable, "-c", PYTHON_SESSION],
        cwd=folder,
        env=environment(folder, env),
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    ) as session:
        for language, name, code in BLOCK.findall((SOURCE_ROOT / "docs" / page).read_text()):
            if name:
                (folder / name).write_text(code)
            elif language == "text" and out.strip() != code.strip():
                raise AssertionError(f"{page} says:\n{code}\nThe output is:\n{out}")
            elif language == "sh":
                out = run(["bash", "-euc", shell_setup + code], folder, env)
            elif language == "python":
                out = run_python(session, code)
            elif language == "js":
                (folder / "snippet.js").write_text(code)
                out = run(["gjs", "-m", "snippet.js"], folder, env)
            count += not name and language in ("sh", "python", "js")
    return count
