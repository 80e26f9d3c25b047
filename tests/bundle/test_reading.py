import codecs

import pytest

from reconcilers.resource.parsing import ReadError
from tests.support import bundles
from xplane_admin.bundle.reading import PREFIX, read


def test_a_bundle_is_sorted_into_its_parts(tmp_path):
    settings = bundles.manifest("ConfigMap", "settings")
    bundles.write(tmp_path, lambda parts: parts.others.append(settings))
    (tmp_path / "manifests/.csv.yaml.swp").write_bytes(b"\xff\x00")
    bundle = read(tmp_path)
    assert bundle.csv["metadata"]["name"] == "kilns.v1.4.0"
    assert bundle.others == [settings]
    assert bundle.annotations[f"{PREFIX}package.v1"] == "kilns"
    [example] = bundle.examples
    assert [bundle.crd_of(example)] == bundle.crds
    assert [bundle.entry_of(example)] == bundle.owned
    assert bundle.entry_of(example | {"apiVersion": "other.example.org/v1"}) is None


def test_files_from_windows_read_like_clean_ones(tmp_path):
    clean = read(bundles.write(tmp_path))
    for file in tmp_path.rglob("*.yaml"):
        text = f"# Ours\n---\n{file.read_text()}---\n".replace("\n", "\r\n")
        file.write_bytes(codecs.BOM_UTF8 + text.encode())
    assert read(tmp_path) == clean


def test_a_channel_that_looks_like_a_number_stays_as_written(tmp_path):
    file = bundles.write(tmp_path) / "metadata/annotations.yaml"
    file.write_text(file.read_text().replace("stable", "1.10"))
    assert read(tmp_path).annotations[f"{PREFIX}channels.v1"] == "1.10"


def examples(text):
    return lambda parts: parts.csv["metadata"]["annotations"].update({"alm-examples": text})


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (examples("[{"), r"csv.yaml:\d+: alm-examples is not JSON"),
        (examples("[" * 100_000), "alm-examples is not JSON"),
        (examples("{}"), "must be a JSON array"),
        (examples("[1]"), "number 1: it must be a mapping"),
        (lambda p: p.examples[0].update(spec=[]), "number 1: spec must be a mapping"),
        (lambda p: p.spec.update(version=1.4), r"csv.yaml:\d+: spec.version must be text"),
        (lambda p: p.entry.pop("kind"), "owned.0.kind is missing"),
        (lambda p: p.crds[0]["spec"].pop("names"), r"0.yaml:\d+: spec.names is missing"),
        (lambda p: p.others.append(p.csv), "a bundle has one ClusterServiceVersion"),
        (lambda p: p.csv.update(kind="ConfigMap"), "no file here has a ClusterServiceVersion"),
        (lambda p: p.annotations.update(more=[]), r"annotations.yaml:2: more must be text"),
        (lambda p: p.annotations.update({f"{PREFIX}manifests.v1": ".."}), "inside the bundle"),
        (lambda p: p.annotations.update({f"{PREFIX}manifests.v1": "x"}), "has no folder x"),
    ],
)
def test_a_bad_bundle_is_refused_with_the_place_and_the_cause(tmp_path, edit, message):
    with pytest.raises(ReadError, match=message):
        read(bundles.write(tmp_path, edit))


def test_a_missing_folder_is_named(tmp_path):
    with pytest.raises(ReadError, match="absent: this is not a folder"):
        read(tmp_path / "absent")
