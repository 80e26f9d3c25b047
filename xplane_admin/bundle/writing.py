"""Writes a bundle's files over those that are there, and its Dockerfile beside them."""

import json
import re
import shutil
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

from reconcilers.resource import dumping, parsing
from reconcilers.resource.keys import CRD, Object
from reconcilers.resource.manifests import Document
from xplane_admin.bundle import reading
from xplane_admin.bundle.reading import ANNOTATIONS, CSV, Bundle
from xplane_admin.bundle.validation import PACKAGE

_MARK = "# `xplane-admin bundle` writes the lines above, and keeps any that you add below.\n"


def changes(bundle: Bundle, before: Sequence[Document]) -> dict[Path, str | None]:
    """The new text of each file that must change, or None for a file that must go.

    An object stays in the file that holds it. A file whose values are right keeps its comments.
    """
    old: defaultdict[Path, list[Object]] = defaultdict(list)
    for document in before:
        old[Path(document.source)].append(document.object)
    unplaced = {_key(obj): obj for obj in (*bundle.crds, bundle.csv)}
    new = {file: _replaced(objects, unplaced) for file, objects in old.items()}
    for obj in unplaced.values():
        new.setdefault(bundle.folder / "manifests" / _file_name(obj, bundle), []).append(obj)
    texts = {
        file: "---\n".join(map(dumping.dump, objects)) or None
        for file, objects in new.items()
        if objects != old.get(file)
    }
    if bundle.annotations != reading.read_annotations(bundle.folder):
        texts[bundle.folder / ANNOTATIONS] = dumping.dump({"annotations": bundle.annotations})
    return texts | _dockerfile(bundle)


def write(texts: Mapping[Path, str | None]) -> None:
    """Writes every file in full before it replaces any, so that a full disk changes nothing."""
    targets = {file.resolve(): text for file, text in texts.items() if text is not None}
    drafts = {file: file.with_name(f".{file.name}.new") for file in targets}
    begun = []
    try:
        for file, draft in drafts.items():
            file.parent.mkdir(parents=True, exist_ok=True)
            with draft.open("w", encoding="utf-8", newline="\n") as stream:
                begun.append(draft)
                stream.write(targets[file])
            if file.exists():
                shutil.copymode(file, draft)
        for file, draft in drafts.items():
            draft.replace(file)
    finally:
        for draft in begun:
            draft.unlink(missing_ok=True)
    for file, text in texts.items():
        if text is None:
            file.unlink()


def _replaced(objects: list[Object], unplaced: dict[tuple[str, str], Object]) -> list[Object]:
    """A file's objects after the change. Takes those that it uses out of `unplaced`."""
    found = (
        unplaced.pop(_key(obj), None) if obj["kind"] in (CSV, CRD.kind) else obj for obj in objects
    )
    return [obj for obj in found if obj]


def _key(obj: Object) -> tuple[str, str]:
    return obj["kind"], "" if obj["kind"] == CSV else obj["metadata"]["name"]


def _file_name(obj: Object, bundle: Bundle) -> str:
    if obj["kind"] == CSV:
        return f"{bundle.annotations[PACKAGE]}.clusterserviceversion.yaml"
    return f"{obj['spec']['group']}_{obj['spec']['names']['plural']}.yaml"


def _dockerfile(bundle: Bundle) -> dict[Path, str]:
    folder = bundle.folder
    if folder.name in ("", ".."):
        folder = folder.resolve()
    file = folder.with_name(f"{folder.name}.Dockerfile")
    with parsing.reading(str(file)):
        old = parsing.decode(file.read_bytes()) if file.exists() else _MARK
    _, mark, added = old.partition(_MARK.strip())
    if not mark:
        raise ValueError(f"{file} was not written by this command: move it away first")
    parts = ["manifests", "metadata", *(["tests"] if (folder / "tests").is_dir() else [])]
    lines = [
        "FROM scratch",
        "",
        *(f"LABEL {_word(k)}={_word(v)}" for k, v in sorted(bundle.annotations.items())),
        "",
        *(f"COPY {json.dumps([f'{folder.name}/{part}', f'/{part}/'])}" for part in parts),
        "",
        mark + (added or "\n"),
    ]
    text = "\n".join(lines)
    texts = {} if text == old else {file: text}
    # Docker prefers this file to the project's .dockerignore, which leaves the bundle out.
    if not (ignore := file.with_name(f"{file.name}.dockerignore")).exists():
        texts[ignore] = "# A bundle's image needs files that the operator's image leaves out.\n"
        texts[ignore] += f"*\n!{folder.name}\n"
    return texts


def _word(text: str) -> str:
    """Text as one word of a Dockerfile, in which nothing is expanded."""
    if re.fullmatch(r"[\w.,+/:-]+", text):
        return text
    return '"{}"'.format(re.sub(r'["\\$]', r"\\\g<0>", " ".join(text.splitlines())))
