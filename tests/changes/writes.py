"""Lets a test act just before the console writes to the cluster."""

from xplane_admin.audit import trail

JSON = "application/json"


def before_each_write(monkeypatch, act):
    """Runs `act` between a write's audit record and the write."""
    begin = trail.begin
    monkeypatch.setattr(trail, "begin", lambda *a, **k: (begin(*a, **k), act())[0])
