"""Whether the window stays responsive: during a run, and with 50,000 photos.

It is drawn in software under Xvfb, on the cores that also do the work."""

import argparse
import sys
from pathlib import Path
from typing import NamedTuple

from frame import BUILD, Table, built, measure, scratch

LONGEST_STALL_MS = 50
LEAST_FRAMES_A_SECOND = 30
ANIMATED = ("scrolling the grid", "moving the graph")
WAITED_FOR = ("the run, to its result", "opening the graph", "opening a pair")


class Phase(NamedTuple):
    name: str
    stall_ms: float
    cpu_ms: float
    frames: float
    seconds: float
    cpu_seconds: float


def run_window(goal: str, folder: Path, *arguments: str) -> tuple[str, list[Phase]]:
    """The result's summary, and the phases, of which the first is the run."""
    environment = {f"XDG_{name}": str(folder) for name in ("STATE_HOME", "CACHE_HOME", "RUNTIME_DIR")}
    environment.update(GSK_RENDERER="cairo", GDK_BACKEND="x11", GTK_A11Y="none", GSETTINGS_BACKEND="memory",
                       ADW_DISABLE_PORTAL="1", GIO_USE_VFS="local", LC_ALL="C.UTF-8")
    run = measure(["xvfb-run", "-a", "-s", "-screen 0 1280x900x24", "dbus-run-session", "--",
                   built("tests/bench/window-driver"), goal, *arguments], environment)
    rows = [line.split("\t") for line in run.out.splitlines()]
    summary = next(row[0] for row in rows if len(row) == 1)
    return summary, [Phase(row[0], *map(float, row[1:])) for row in rows if len(row) > 1]


def drive(table: Table, option: str, path: Path, folder: Path) -> None:
    summary, phases = run_window("Pairs", folder, "browse", f"{option}={path}")
    table.add(summary, "")
    for name, stall, cpu, frames, seconds, _ in phases:
        table.add(f"  {name}: longest stall, ms ({cpu} of CPU)", stall, at_most=LONGEST_STALL_MS)
        if name in ANIMATED:
            table.add(f"  {name}: frames a second", frames / seconds, at_least=LEAST_FRAMES_A_SECOND)
        if name in WAITED_FOR:
            table.add(f"  {name}: seconds", seconds)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=["run", "large"])
    parser.add_argument("--project", type=Path, help="a large project to browse in place of a made-up one")
    arguments = parser.parse_args()
    table = Table("The window")

    with scratch() as folder:
        if arguments.only != "large":
            measure([BUILD / "src/scene/visual-index-scene", folder / "scene", "-n", 500])
            drive(table, "inputs", folder / "scene/images", folder)
        if arguments.only != "run":
            if arguments.project is None:
                measure([built("tests/bench/made-up-project"), folder / "large", 50000])
            drive(table, "project", (arguments.project or folder / "large").absolute(), folder)
    return table.exit_status()


if __name__ == "__main__":
    sys.exit(main())
