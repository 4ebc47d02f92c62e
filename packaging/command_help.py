"""Reads the program's commands and options from its --help, which it makes from its own tables."""

import re
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

OPTION = re.compile(r"^  (?:(-\w), )?(--[\w-]+)(?:=(\S+))? +(.*)$", re.MULTILINE)
SUBCOMMANDS = re.compile(r"^(?:Commands|Actions):\n((?:  .*\n)+)", re.MULTILINE)


@dataclass
class Option:
    flags: list[str]
    value: str  # N, NAME or PATH; empty for a switch
    text: str

    @property
    def choices(self) -> list[str]:
        listed = re.search(r"\(([\w-]+(?:, [\w-]+)+)\)$", self.text)
        return listed[1].split(", ") if listed and self.value == "NAME" else []


@dataclass
class Command:
    path: list[str]  # the words after the program's name
    operands: str
    summary: str
    options: list[Option]
    children: list["Command"]

    @property
    def words(self) -> list[str]:
        """The fixed words that may follow the command, such as `pause`."""
        if self.children:
            return [child.path[-1] for child in self.children]
        return re.findall(r"(?<![\w.-])[a-z][a-z-]+", self.operands)

    def walk(self) -> Iterator["Command"]:
        yield self
        for child in self.children:
            yield from child.walk()


def ask(program: Path, *arguments: str) -> str:
    command = [str(program.absolute()), *arguments]
    return subprocess.check_output(command, env={"LC_ALL": "C.UTF-8"}, encoding="utf-8")


def read_command(program: Path, *path: str) -> Command:
    text = ask(program, *path, "--help")
    usage, summary = text.split("\n\n")[:2]
    operands = usage.split(maxsplit=len(path) + 2)[-1].replace("…", "...")
    options = [Option([f for f in flags if f], value, about) for *flags, value, about in OPTION.findall(text)]
    names = [line.split()[0] for listed in SUBCOMMANDS.findall(text) for line in listed.splitlines()]
    children = [read_command(program, *path, name) for name in names]
    return Command(list(path), operands, summary.rstrip("."), options, children)
