"""From a provider's types alone, through its CRDs, to the console's form and graph."""

import html
import re
from typing import Literal

import pytest
import yaml
from django.db import connection
from pydantic import Field

from reconcilers import ManagedResource, Model, Provider, SecretKeyRef
from reconcilers.runtime import plugins
from tests.mirror import rows
from tests.web.reading import text
from xplane_admin.analysis.kinds.classify import classify
from xplane_admin.mirror.store import schemas
from xplane_admin.mirror.watch import definitions

GROUP = "mail.example.org"
FORM = f"/new/form/?cluster=test&kind=Mailbox.{GROUP}"


class Parameters(Model):
    quota_gb: int = Field(ge=1)
    """How much mail it may hold."""
    plan: Literal["free", "paid"] = "free"
    home: str | None = None
    password_secret_ref: SecretKeyRef | None = None


class Mail:
    observe = create = update = delete = print


PROVIDER = Provider(namespaced=f"{GROUP}/v1")
DOMAIN = ManagedResource(PROVIDER, "Domain", parameters=Model, external=Mail)
MAILBOX = ManagedResource(
    PROVIDER, "Mailbox", parameters=Parameters, external=Mail, references={"home": DOMAIN}
)


@pytest.fixture
def mirror(db, settings):
    settings.XPLANE_ALLOW_ACTIONS = True
    crds = plugins.assemble([DOMAIN, MAILBOX]).crds
    mirror = rows.Mirror(crds=crds)
    found = [one for crd in crds for one in definitions.schemas_of(crd, classify(crd))]
    schemas.save(connection.cursor(), mirror.cluster, found)
    return mirror


def submit(client, step, **parameters):
    typed = {f"spec.forProvider.{name}": value for name, value in parameters.items()}
    return client.post(FORM, {"namespace": "team", "metadata.name": "ann", "step": step} | typed)


def test_the_form_has_their_descriptions_choices_and_limits(mirror, admin_client):
    page = admin_client.get(FORM)
    assert "How much mail it may hold. A whole number. At least 1." in text(page)
    assert text(page, "id_spec.forProvider.plan") == "Default (free) free paid"
    assert "Reference to a Domain" in text(page)
    refused = submit(admin_client, "review", quotaGb="0")
    assert "greater than or equal to 1" in text(refused, "id_spec.forProvider.quotaGb_error")


def test_what_is_typed_in_the_form_becomes_the_graph_s_edges(mirror, admin_client):
    typed = {"homeRef.name": "main", "passwordSecretRef.name": "s", "passwordSecretRef.key": "k"}
    page = submit(admin_client, "yaml", quotaGb="5", **typed)
    mailbox = yaml.safe_load(html.unescape(re.search(r"(?s)<textarea.*?>(.*?)<", page.text)[1]))
    assert mailbox["spec"]["forProvider"]["quotaGb"] == 5
    mailbox["metadata"]["namespace"] = "team"  # which the page keeps in a field of its own

    domain = rows.make("Domain", "main", "team", rows.READY, group=GROUP, forProvider={})
    secret = rows.secret("s", "team")
    mirror.put(mailbox, domain, secret)
    edges = mirror.row(mailbox).edges.exclude(type="provider_config")
    assert set(edges.values_list("field", "target_id", "inferred")) == {
        ("spec.forProvider.homeRef", mirror.id(domain), ""),
        ("spec.forProvider.passwordSecretRef", mirror.id(secret), ""),
    }
