"""A toy provider in the modern shapes, served in both scopes."""

from dataclasses import dataclass, field

from reconcilers import (
    ManagedResource,
    Model,
    Observation,
    Provider,
    Reference,
    Result,
    SecretKeyRef,
)
from reconcilers.runtime import plugins

PROVIDER = Provider(cluster="nets.example.org/v1", namespaced="nets.m.example.org/v1")


class Route(Model):
    via: str | None = None


class Tuning(Model):
    mtu: int | None = None
    speed: int | None = None


class Parameters(Model):
    size: int = 1
    zone: str | None = None
    tuning: Tuning | None = None
    parent: str | None = None
    backup: str | None = None
    peer_ids: list[str] | None = None
    routes: list[Route] | None = None
    password_secret_ref: SecretKeyRef | None = None


class Seen(Model):
    id: str


@dataclass
class Cloud:
    """The external system, and what each method was last given."""

    nets: dict = field(default_factory=dict)
    given: dict = field(default_factory=dict)
    defaults: Parameters | None = None


@dataclass
class Nets:
    cloud: Cloud

    def observe(self, net):
        self.cloud.given["observe"] = net
        if (reference := net.parameters.password_secret_ref) and not net.deleting:
            raise ValueError(f"{net.sources.secret_key(reference)} is too weak")
        if (found := self.cloud.nets.get(net.external_name)) is None:
            return Observation(exists=False)
        return Observation(
            exists=True,
            up_to_date=found.size == net.parameters.size,
            at_provider=Seen(id=f"id-{net.external_name}"),
            late_init=self.cloud.defaults,
            connection={"endpoint": net.external_name},
        )

    def create(self, net):
        self.cloud.nets[net.external_name] = net.parameters
        return Result(at_provider=Seen(id="new"))

    def update(self, net):
        self.cloud.nets[net.external_name] = net.parameters

    def delete(self, net):
        del self.cloud.nets[net.external_name]

    def retain(self, net):
        self.cloud.given["retain"] = net

    def release(self, net):
        self.cloud.given["release"] = net


def declare(cloud):
    return ManagedResource(
        PROVIDER,
        "Net",
        parameters=Parameters,
        at_provider=Seen,
        external=lambda: Nets(cloud),
        creation_grace=0,
        references={
            "parent": "Net",
            "backup": "Net",
            "routes.via": "Net",
            "peer_ids": Reference(
                "Net",
                ref="peerIdRefs",
                selector="peerIdSelector",
                extract=lambda net: net["status"]["atProvider"]["id"],
            ),
        },
    )


CRDS = plugins.assemble([declare(Cloud())]).crds
CLUSTER_NET, NET = declare(Cloud()).kinds()
_V1, _V2 = PROVIDER.scopes
(V1_CONFIG,), (CONFIG, CLUSTER_CONFIG) = _V1.kinds, _V2.kinds
V1_USAGE, USAGE = _V1.usage, _V2.usage
