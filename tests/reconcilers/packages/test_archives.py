import gzip
import hashlib
import io
import json
import random
import tarfile

import pytest

from reconcilers.packages import archives, xpkg
from reconcilers.resource.parsing import ReadError
from tests.reconcilers.packages.samples import meta, text


def tar(files):
    out = io.BytesIO()
    with tarfile.open(fileobj=out, mode="w") as archive:
        for name, data in files.items():
            member = tarfile.TarInfo(name)
            if isinstance(data, str):
                member.type, member.linkname, data = tarfile.SYMTYPE, data, b""
            member.size = len(data)
            archive.addfile(member, io.BytesIO(data))
    return out.getvalue()


def layer(name):
    return gzip.compress(tar({"./package.yaml": text(meta(name=name)).encode()}), mtime=0)


def digest(data):
    return hashlib.sha256(data).hexdigest()


def docker(*layers, base=()):
    files = {f"{digest(each)}.tar.gz": each for each in layers}
    labels = {f"io.crossplane.xpkg:sha256:{digest(layers[at])}": "base" for at in base}
    manifest = json.dumps([{"Config": "sha256:c", "Layers": list(files)}]).encode()
    config = json.dumps({"config": {"Labels": labels}}).encode()
    return tar({"sha256:c": config, **files, "manifest.json": manifest})


def oci(*layers, base=()):
    listed = [{"digest": f"sha256:{digest(each)}"} for each in layers]
    for at in base:
        listed[at]["annotations"] = {"io.crossplane.xpkg": "base"}
    manifest = json.dumps({"layers": listed}).encode()
    index = json.dumps({"manifests": [{"digest": f"sha256:{digest(manifest)}"}]}).encode()
    blobs = {f"blobs/sha256/{digest(each)}": each for each in (manifest, *layers)}
    return tar({"index.json": index, **blobs})


@pytest.fixture
def load(tmp_path):
    def load(data):
        (tmp_path / "p.xpkg").write_bytes(data)
        return xpkg.load(xpkg.backend_for(tmp_path / "p.xpkg"))

    return load


@pytest.mark.parametrize("image", [docker, oci])
def test_the_base_layer_counts_or_else_the_uppermost(load, image):
    layers = layer("lower"), layer("upper"), tar({"bin/provider": b"x"})
    assert load(image(*layers, base=[0])).name == "lower"
    assert load(image(*layers)).name == "upper"
    with pytest.raises(ReadError, match="more than one layer"):
        load(image(*layers, base=[0, 1]))


@pytest.mark.parametrize(
    ("data", "error"),
    [
        (b"", "not a tar of an image"),
        (b"kind: Configuration\n", "not a tar of an image"),
        (tar({"package.yaml": b""}), "neither manifest.json nor index.json"),
        (tar({"manifest.json": b"[3]"}), "manifest is malformed"),
        (tar({"manifest.json": b'[{"Config": "../c"}]'}), "not in the archive"),
        (docker(layer("a")[:-6]), "damaged"),
        (docker(tar({"package.yaml": "other.yaml", "other.yaml": b""})), "has no package.yaml"),
        (docker(layer("a"), tar({".wh.package.yaml": b""})), "has no package.yaml"),
        (docker(tar({"package.yaml": b"\n\nkind: ["})), r"p\.xpkg!package\.yaml:3: "),
    ],
    ids=range(9),
)
def test_a_bad_archive_is_refused(load, data, error):
    with pytest.raises(ReadError, match=error):
        load(data)


@pytest.mark.parametrize(
    ("size", "error"), [(2**25 + 1, "has more than 33,554,432"), (2**32, "unpack to more than")]
)
def test_a_stated_size_is_refused_before_it_is_read(load, size, error):
    member = tarfile.TarInfo("package.yaml")
    member.size = size
    with pytest.raises(ReadError, match=error):
        load(docker(gzip.compress(member.tobuf() + bytes(2**25 + 2048), 1)))


def test_the_number_of_files_is_limited(load, monkeypatch):
    monkeypatch.setattr(archives, "MAX_ENTRIES", 10)
    with pytest.raises(ReadError, match="more than 10 files"):
        load(docker(tar(dict.fromkeys("abcdefghij", b""))))


def test_damage_is_either_refused_or_harmless(load):
    chance, whole, refused = random.Random(1), docker(layer("a"), base=[0]), 0
    for _ in range(300):
        data = bytearray(whole)
        data[chance.randrange(3072)] ^= 1 << chance.randrange(8)
        try:
            assert load(data).name == "a"
        except ReadError:
            refused += 1
    assert refused
