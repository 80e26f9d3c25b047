"""Classic claims on the whole product: what a preview says, and what PostgreSQL then has."""

import pytest

from reconcilers import POSTGRESQL_INSTANCE
from reconcilers.providers.postgres import DATABASE_INSTANCE
from reconcilers.resource import meta
from reconcilers.resource.keys import SECRET, Key
from tests.support import eventually


class Claim:
    def __init__(self, stack, postgres, **spec):
        self.stack, self.postgres, self.client = stack, postgres, stack.cluster.client
        self.key, kind = Key(stack.cluster.namespace(), "orders"), POSTGRESQL_INSTANCE.kind
        typed = {"apiVersion": kind.api_version, "kind": kind.kind}
        spec["writeConnectionSecretToRef"] = {"name": "first"}
        self.client.create(kind, typed | {"metadata": self.key._asdict(), "spec": spec})
        self.id = eventually(lambda: stack.find("claims/", namespace=self.key.namespace))["id"]
        reference = eventually(lambda: self.live()["spec"].get("resourceRef"))
        self.resource = Key("", reference["name"])

    def live(self):
        return self.client.find(POSTGRESQL_INSTANCE.kind, self.key)

    def preview(self, fate, secrets):
        """Waits until the mirror gives that fate, and lists that many Secrets."""

        def read():
            preview = self.stack.get(f"resources/{self.id}/deletion/")
            members = preview["members"]
            assert [one["external"] for one in members if one["external"]] == [fate]
            assert sum(one["resource"]["kind"] == "Secret" for one in members) == secrets
            return preview

        return eventually(read)

    def confirm(self, preview):
        body = {"confirm": preview["name"], "uid": preview["uid"], "base": preview["base"]}
        return self.stack.request("POST", f"resources/{self.id}/delete/", json=body)

    def has_database(self, name):
        with self.postgres.connect() as connection:
            query = "SELECT 1 FROM pg_database WHERE datname = %s"
            return bool(connection.execute(query, [name]).fetchone())

    def exists(self, row):
        kinds = (SECRET, POSTGRESQL_INSTANCE.kind, DATABASE_INSTANCE.kind)
        [kind] = [kind for kind in kinds if kind.kind == row["kind"]]
        return bool(self.client.find(kind, Key(row["namespace"], row["name"])))


@pytest.mark.parametrize(
    ("first", "then", "fate"),
    [
        (("Retain", "kept"), {"reclaimPolicy": "Delete"}, "deleted"),
        (("Delete", "deleted"), {"deletionPolicy": "Orphan"}, "orphaned"),
    ],
)
def test_only_what_the_confirmed_preview_said_happens(stack, managed_postgres, first, then, fate):
    claim = Claim(stack, managed_postgres)
    claim.preview("deleted", secrets=2)
    renamed = {"spec": {"writeConnectionSecretToRef": {"name": "second"}}}
    claim.client.patch(POSTGRESQL_INSTANCE.kind, claim.key, renamed)
    claim.client.patch(
        DATABASE_INSTANCE.kind, claim.resource, {"spec": {"reclaimPolicy": first[0]}}
    )
    outdated = claim.preview(first[1], secrets=3)

    resource = claim.client.patch(DATABASE_INSTANCE.kind, claim.resource, {"spec": then})
    preview = claim.preview(fate, secrets=3)
    assert claim.confirm(outdated).json()["code"] == "consequences_changed"
    assert not meta.is_deleting(claim.live())
    assert claim.has_database(meta.external_name(resource))

    assert claim.confirm(preview).status == 200
    members = preview["members"]
    eventually(lambda: all(claim.exists(m["resource"]) != m["deleted"] for m in members), 90)
    assert claim.has_database(meta.external_name(resource)) == (fate == "orphaned")


def test_a_claim_that_never_got_its_database_destroys_nothing(stack, managed_postgres):
    claim = Claim(stack, managed_postgres, engineVersion="99")
    # A preview from before the resource's first reconcile is out of date after it, and is refused.
    eventually(lambda: claim.confirm(claim.preview("absent", secrets=0)).status == 200)
    eventually(lambda: claim.live() is None)
