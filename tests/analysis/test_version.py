"""Stored rows are analysed again only when `ANALYSIS_VERSION` or their kind changes."""

import ast
import hashlib
from dataclasses import replace
from pathlib import Path

from xplane_admin.analysis import version
from xplane_admin.analysis.failures import entries
from xplane_admin.analysis.kinds import kind_info

RECORDED = 2, "515b10356fcca537"


def logic(node):
    """The structure, literals and enum members of code, without imports, docstrings or names."""
    is_docstring = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
    if is_docstring or isinstance(node, ast.Import | ast.ImportFrom):
        return
    if isinstance(node, ast.Constant):
        # Releases of Python differ in the empty strings that they put in an f-string.
        yield ascii(node.value) if node.value != "" else ""
        return
    yield type(node).__name__
    match node:
        case ast.Attribute(ast.Name(owner), member) if owner[0].isupper() and member.isupper():
            yield member
    for child in ast.iter_child_nodes(node):
        yield from logic(child)


def test_a_change_to_the_analysis_comes_with_a_decision_about_its_version():
    sources = sorted(Path(version.__file__).parent.rglob("*.py"))
    code = "".join(part for path in sources for part in logic(ast.parse(path.read_bytes())))
    code += "".join(e.model_dump_json(exclude={"examples"}) for e in entries.catalogue().values())
    now = version.ANALYSIS_VERSION, hashlib.sha256(code.encode()).hexdigest()[:16]

    assert now == RECORDED, (
        "The analysis has changed. If an unchanged object could get another row, raise"
        " ANALYSIS_VERSION in xplane_admin/analysis/version.py. Then update RECORDED in this file."
    )


def test_a_new_version_changes_the_digest_that_rows_are_stored_with(monkeypatch):
    before = replace(kind_info.SECRETS).digest
    monkeypatch.setattr(kind_info, "ANALYSIS_VERSION", version.ANALYSIS_VERSION + 1)

    assert replace(kind_info.SECRETS).digest != before
