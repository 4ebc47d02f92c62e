"""Runs the unittest cases of one file and reports them as TAP: unittest_tap.py FILE."""

import sys
import unittest
from pathlib import Path


def main(path: Path) -> int:
    # Meson reads standard output, so what the tests print goes elsewhere.
    report, sys.stdout = sys.stdout, sys.stderr
    suite = unittest.defaultTestLoader.discover(str(path.parent), path.name)
    outcomes = {name: "ok" for name in case_names(suite)}
    result = unittest.TextTestRunner().run(suite)
    for case, _ in result.failures + result.errors:
        outcomes[getattr(case, "test_case", case).id()] = "not ok"
    skips = {case.id(): f" # SKIP {reason}" for case, reason in result.skipped}
    print(f"1..{len(outcomes)}", file=report)
    for number, (name, outcome) in enumerate(outcomes.items(), 1):
        print(f"{outcome} {number} {name}{skips.get(name, '')}", file=report)
    return 0 if result.wasSuccessful() and result.testsRun > 0 else 1


def case_names(test: unittest.TestSuite | unittest.TestCase) -> list[str]:
    if isinstance(test, unittest.TestCase):
        return [test.id()]
    return [name for child in test for name in case_names(child)]


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))
