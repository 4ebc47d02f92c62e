"""Calls all that the typelibs hold with wrong arguments, from both languages. Only a crash is a failure."""

import json
import os
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

from support.doc_snippets import environment
from support.scene_case import SceneCase

CORE = "{http://www.gtk.org/introspection/core/1.0}"


def type_of(parameter, namespace):
    if parameter.find(CORE + "array") is not None:
        return "strings"
    name = parameter.find(CORE + "type").get("name")
    return name.removeprefix(namespace + ".").split(".")[-1]


def describe(function, namespace):
    parameters = function.findall(f"{CORE}parameters/{CORE}parameter")
    hidden = {parameter.get(role) for parameter in parameters for role in ("closure", "destroy")}
    inputs = [p for i, p in enumerate(parameters) if str(i) not in hidden and p.get("direction") != "out"]
    return {
        "name": function.get("name"),
        "is_method": function.tag == CORE + "method",
        "types": [type_of(parameter, namespace) for parameter in inputs],
    }


def read_girs():
    for namespace in ("TaskGraph", "VisualIndex"):
        gir = ElementTree.parse(Path(os.environ["BUILD_ROOT"]) / f"introspection/{namespace}-1.gir")
        yield namespace, gir.find(CORE + "namespace")


def describe_api():
    """Each class, record and namespace, with its calls and properties."""
    for namespace, root in read_girs():
        for owner in [root, *root]:
            members = [member for member in owner if member.get("introspectable") != "0"]
            calls = [m for m in members if m.tag.removeprefix(CORE) in ("method", "function", "constructor")]
            if calls or owner.tag == CORE + "class":
                yield {
                    "namespace": namespace,
                    "owner": None if owner is root else owner.get("name"),
                    "calls": [describe(call, namespace) for call in calls],
                    "properties": [
                        {"name": m.get("name").replace("-", "_"), "type": type_of(m, namespace)}
                        for m in members
                        if m.tag == CORE + "property"
                    ],
                }


class WrongArguments(SceneCase):
    def survive(self, *interpreter):
        api = list(describe_api())
        (self.folder / "api.json").write_text(json.dumps(api))
        # A critical is GLib's way to refuse a call, and ends the process only in tests.
        env = environment(self.folder, {"G_DEBUG": "", "MALLOC_PERTURB_": "165"})
        seed = os.environ.get("WRONG_ARGUMENTS_SEED", "1")
        done = subprocess.run(
            [*interpreter, seed], cwd=self.folder, env=env, capture_output=True, timeout=120
        )
        log = done.stderr.decode(errors="replace")
        self.assertEqual(done.returncode, 0, log[-3000:])

        # The arguments must be right often enough to get past the interpreter's own checks.
        reached = {line.split()[1] for line in log.splitlines() if line.startswith("reached ")}
        calls = {
            f"{entry['owner']}.{call['name']}"
            for entry in api
            for call in entry["calls"]
            # PyGObject 3.42 cannot pass one.
            if "ParamSpec" not in call["types"]
        }
        self.assertEqual(calls - reached, set())

    def test_no_list_is_freed_twice(self):
        """Our lists free their items, and a binding that is given them in full frees each as well."""
        for namespace, root in read_girs():
            for function in root.iterfind(f".//{CORE}return-value[@transfer-ownership='full']/.."):
                listed = function.find(f"{CORE}return-value/{CORE}array[@name='GLib.PtrArray']")
                self.assertIsNone(listed, f"{function.get('name')} must say (transfer container)")

    def test_python_never_crashes(self):
        self.survive(sys.executable, "-X", "faulthandler", Path(__file__).with_name("wrong_arguments.py"))

    def test_gjs_never_crashes(self):
        self.survive("gjs", "-m", Path(__file__).with_name("wrong-arguments.js"))
