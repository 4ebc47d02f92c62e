"""make_help_files.py PROGRAM completion.bash command-line.md MAN BASH ZSH: writes the last three files."""

import re
import shlex
import sys
from collections.abc import Iterator
from pathlib import Path

from command_help import Command, Option, ask, read_command


def roff(markdown: str) -> str:
    text = re.sub(r"\[(.*?)\]\(.*?\)", r"\1", markdown)
    text = text.replace("\\", r"\e").replace("-", r"\-").replace("'", r"\(aq").replace("~", r"\(ti")
    return r"\&" + re.sub("`(.*?)`", r"\\fB\1\\fR", text)


def man_table(manual: str, first_heading: str) -> Iterator[str]:
    """The rows of the manual's table of two columns that starts with this heading."""
    for rows in re.findall(rf"^\| {first_heading} \|.*\n.*\n((?:\|.*\n)+)", manual, re.MULTILINE):
        for term, meaning in re.findall(r"\| (.*?) \| (.*) \|", rows):
            yield from (".TP", roff(term), roff(meaning))


def man_page(root: Command, version: str, manual: str) -> Iterator[str]:
    yield f'.TH VISUAL\\-INDEX 1 "" "{version}"'
    yield from (".nh", ".ad l", ".SH NAME", r"visual\-index \- find the pairs of photos that overlap")
    yield from (".SH SYNOPSIS", roff(f"`visual-index` {root.operands}"))
    yield from (".SH DESCRIPTION", roff(root.summary + "."), ".SH COMMANDS")
    for command in list(root.walk())[1:]:
        yield f'.SS "{roff(" ".join(command.path))}"'
        yield roff(f"`visual-index {' '.join(command.path)}` {command.operands}")
        yield from (".PP", roff(command.summary + "."))
        for option in command.options:
            if "--help" not in option.flags:
                flags = ", ".join(f"`{flag}`" for flag in option.flags)
                yield from (".TP", roff(f"{flags} {option.value}".strip()), roff(option.text))
    yield from (".SH EXIT STATUS", *man_table(manual, "Exit status"))
    yield from (".SH ENVIRONMENT", *man_table(manual, "Variable"))


def bash_table(root: Command) -> Iterator[str]:
    yield "declare -gA _visual_index_words=("
    for command in root.walk():
        table = {"": command.words, "-": [option.flags[-1] for option in command.options] or ["--help"]}
        for option in command.options:
            if option.value:
                table |= {flag: option.choices for flag in option.flags}
        for key, words in table.items():
            yield f"  ['{' '.join(command.path)}:{key}']={shlex.quote(' '.join(words))}"
    yield ")"


def zsh_specs(option: Option) -> Iterator[str]:
    text = re.sub(r"([][:\\])", r"\\\1", option.text)
    action = f"({' '.join(option.choices)})" if option.choices else " " if option.value == "N" else "_files"
    for flag in option.flags:
        equals = "=" if option.value and flag.startswith("--") else ""
        yield f"{flag}{equals}[{text}]" + (f":{option.value}:{action}" if option.value else "")


def zsh_name(command: Command) -> str:
    return "_".join(["_visual_index", *command.path])


def zsh_function(command: Command) -> Iterator[str]:
    yield zsh_name(command) + "() {"
    if command.children:
        described = [f"{child.path[-1]}:{child.summary}" for child in command.children]
        yield f"  local -a names=({shlex.join(described)})"
        yield "  ((CURRENT > 2)) || { _describe command names; return }"
        yield f"  local next={zsh_name(command)}_$words[2]"
        yield "  (($+functions[$next])) && shift words && ((CURRENT--)) && $next"
    else:
        specs = [spec for option in command.options for spec in zsh_specs(option)]
        specs += [f"1:action:({' '.join(command.words)})"] if command.words else []
        yield f"  _arguments -S {shlex.join(specs)} '*:file:_files'"
    yield "}"


def zsh_completion(root: Command) -> Iterator[str]:
    yield "#compdef visual-index"
    for command in root.walk():
        yield from zsh_function(command)
    yield zsh_name(root)


def main(program: Path, bash_logic: Path, manual: Path, man: Path, bash: Path, zsh: Path) -> None:
    root = read_command(program)
    for file, lines in (
        (man, man_page(root, ask(program, "--version").strip(), manual.read_text("utf-8"))),
        (bash, [bash_logic.read_text("utf-8"), *bash_table(root)]),
        (zsh, zsh_completion(root)),
    ):
        file.write_text("\n".join(lines) + "\n", "utf-8")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
