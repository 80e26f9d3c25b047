import base64
import random

import pytest

from tests.support import bundles
from tests.support.bundles import PREFIX, manifest
from xplane_admin.bundle import reading, validation


def too_large(parts):
    noise = base64.b64encode(random.Random(0).randbytes(1_100_000)).decode()
    parts.others.append(manifest("ConfigMap", "noise", data={"noise": noise}))


# Operator Framework's `api` module leaves these to OLM and to the tools that build catalogues.
ALSO_INVALID = {
    "no-annotations": (lambda p: p.annotations.clear(), "is missing or empty"),
    "no-channel": (lambda p: p.annotations.pop(f"{PREFIX}channels.v1"), "channels.v1 is missing"),
    "media-type": (lambda p: p.annotations.pop(f"{PREFIX}mediatype.v1"), "must be registry+v1"),
    "api-version": (lambda p: p.csv.update(apiVersion="v1"), "apiVersion must be"),
    "replaces-itself": (lambda p: p.spec.update(replaces="kilns.v1.4.0"), "this same version"),
    "mode": (lambda p: p.spec["installModes"][1].update(type="All"), "All is not one of"),
    "mode-twice": (lambda p: p.spec["installModes"][1].update(type="OwnNamespace"), "twice"),
    "kind": (lambda p: p.others.append(manifest("Pod", "helper")), "OLM installs no Pod"),
}
CASES = bundles.INVALID | ALSO_INVALID


def test_a_sound_bundle_has_no_error(tmp_path):
    bundle = reading.read(bundles.write(tmp_path))
    assert (validation.errors(bundle), validation.empty_fields(bundle.csv)) == ([], [])


@pytest.mark.parametrize(("edit", "words"), CASES.values(), ids=CASES)
def test_each_fault_is_named(tmp_path, edit, words):
    assert words in "\n".join(validation.errors(reading.read(bundles.write(tmp_path, edit))))


def test_a_bundle_must_fit_into_a_config_map(tmp_path):
    bundle = reading.read(bundles.write(tmp_path))
    too_large(bundle)
    [error] = validation.errors(bundle)
    assert "OLM takes 1,048,576" in error
