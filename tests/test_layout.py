"""Rules for the tests themselves."""

import re
from pathlib import Path

TESTS = Path(__file__).parent
IMPORT_OF_A_TEST = re.compile(r"^ *(?:from|import) (?:tests\b|\.).*\btest_\w+", re.MULTILINE)


def test_no_module_imports_a_test_module():
    found = [
        f"{path.relative_to(TESTS)}: {line.strip()}"
        for path in sorted(TESTS.rglob("*.py"))
        for line in IMPORT_OF_A_TEST.findall(path.read_text())
    ]
    assert not found, "Move what these share into a helper module:\n" + "\n".join(found)
