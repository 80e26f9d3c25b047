"""Holding a deletion's preview against what Crossplane and Kubernetes then delete."""

from conformance.cluster.console import named, soon


def delete_as_previewed(console, platform, cloud, obj, *bystanders):
    """Deletes `obj` through the console, checks that exactly the previewed objects and external
    resources go, and returns the preview. `bystanders` are watched besides the run's workloads."""

    def live():
        found = [*platform.workloads(), *filter(None, map(platform.cluster.find, bystanders))]
        return list({each["metadata"]["uid"]: each for each in found}.values())

    before, external = live(), set(cloud.resources())
    console.shows(before)
    preview = console.deletion_preview(obj)
    assert preview["blockers"] == []
    deleted = named(member["resource"] for member in preview["members"] if member["deleted"])
    destroyed = {m["external_name"] for m in preview["members"] if m["external"] == "deleted"}

    answer = console.confirm_deletion(obj, preview)
    assert answer.status < 300, answer.data

    def has_happened():
        left = live()
        assert sorted(set(named(before)) - set(named(left))) == deleted
        assert named(each for each in left if "deletionTimestamp" in each["metadata"]) == []
        assert set(cloud.resources()) == external - destroyed

    soon(has_happened)
    return preview


def effects(preview):
    """What becomes of the external resource of each kind in a preview."""
    return {m["resource"]["kind"]: m["external"] for m in preview["members"] if m["external"]}
