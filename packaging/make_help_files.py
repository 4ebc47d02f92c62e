"""Writes man pages and completions from what the programs say of themselves.

make_help_files.py command-line PROGRAM completion.bash command-line.md MAN BASH ZSH
make_help_files.py window MANAGER PROGRAM window.md MAN
"""

import re
import shlex
import sys
from collections.abc import Callable, Iterable, Iterator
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


def man_head(name: str, purpose: str, root: Command, version: str) -> Iterator[str]:
    escaped = name.replace("-", r"\-")
    yield f'.TH {escaped.upper()} 1 "" "{version}"'
    yield from (".nh", ".ad l", ".SH NAME", rf"{escaped} \- {purpose}")
    yield from (".SH SYNOPSIS", roff(f"`{name}` {root.operands}"))
    yield from (".SH DESCRIPTION", roff(root.summary + "."))


def man_options(command: Command) -> Iterator[str]:
    for option in command.options:
        if not option.flags[-1].startswith("--help"):
            flags = ", ".join(f"`{flag}`" for flag in option.flags)
            yield from (".TP", roff(f"{flags} {option.value}".strip()), roff(option.text))


def window_man_page(root: Command, version: str, manual: str) -> Iterator[str]:
    yield from man_head("visual-index-manager", "browse the photos that overlap", root, version)
    yield from (".SH OPTIONS", *man_options(root), ".SH KEYS", *man_table(manual, "Keys"))
    yield from (".SH SEE ALSO", roff("`visual-index`(1)"))


def man_page(root: Command, version: str, manual: str) -> Iterator[str]:
    yield from man_head("visual-index", "find the pairs of photos that overlap", root, version)
    yield ".SH COMMANDS"
    for command in list(root.walk())[1:]:
        yield f'.SS "{roff(" ".join(command.path))}"'
        yield roff(f"`visual-index {' '.join(command.path)}` {command.operands}")
        yield from (".PP", roff(command.summary + "."), *man_options(command))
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


def write(file: Path, lines: Iterable[str]) -> None:
    file.write_text("\n".join(lines) + "\n", "utf-8")


def command_line(program: Path, bash_logic: Path, manual: Path, man: Path, bash: Path, zsh: Path) -> None:
    root = read_command(program)
    write(man, man_page(root, ask(program, "--version").strip(), manual.read_text("utf-8")))
    write(bash, [bash_logic.read_text("utf-8"), *bash_table(root)])
    write(zsh, zsh_completion(root))


def window(manager: Path, program: Path, manual: Path, man: Path) -> None:
    version = ask(program, "--version").strip()
    write(man, window_man_page(read_command(manager), version, manual.read_text("utf-8")))


if __name__ == "__main__":
    makers: dict[str, Callable[..., None]] = {"command-line": command_line, "window": window}
    makers[sys.argv[1]](*map(Path, sys.argv[2:]))
