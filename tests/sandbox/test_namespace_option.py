import runpy

import pytest
from django.core.exceptions import ImproperlyConfigured
from django.core.management import CommandError, call_command

from xplane_admin import settings


@pytest.mark.parametrize("name", ["", "Team-A", "a,b", "../x", "x" * 64])
def test_up_refuses_what_cannot_be_a_namespace(name):
    with pytest.raises(CommandError, match="is not the name of a namespace"):
        call_command("up", "--namespace", name)


def test_the_setting_reads_a_loose_list_and_names_a_bad_entry(monkeypatch):
    monkeypatch.setenv("XPLANE_NAMESPACES", " none, team-a,")
    assert runpy.run_path(settings.__file__)["XPLANE_NAMESPACES"] == ["none", "team-a"]
    monkeypatch.setenv("XPLANE_NAMESPACES", "a b")
    with pytest.raises(ImproperlyConfigured, match="XPLANE_NAMESPACES: 'a b' is not"):
        runpy.run_path(settings.__file__)
