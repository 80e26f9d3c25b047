"""An operator: each Website gets a page, a server for it, and an address."""

from pydantic import Field

from reconcilers import Column, Context, CustomKind, Model, Object, Operator, builtin


class WebsiteSpec(Model):
    """One page, served inside the cluster."""

    html: str
    """What visitors see."""
    replicas: int = Field(default=1, ge=0)


class WebsiteStatus(Model):
    url: str | None = None


def describe(ctx: Context[WebsiteSpec]) -> None:
    labels = {"example.org/website": ctx.name}
    # An earlier group, so that no pod starts without its page.
    page = {"index.html": ctx.spec.html}
    ctx.add({"apiVersion": "v1", "kind": "ConfigMap", "data": page}, group=-1)
    ctx.add({"apiVersion": "apps/v1", "kind": "Deployment", "spec": _server(ctx, labels)})
    ports = [{"port": 80}]
    ctx.add({"apiVersion": "v1", "kind": "Service", "spec": {"selector": labels, "ports": ports}})


def report(ctx: Context[WebsiteSpec]) -> None:
    """Nothing polls: a change to the Deployment's status brings another run."""
    server = next(obj for obj in ctx.send_descendants() if obj["kind"] == "Deployment")
    serving = server.get("status", {}).get("availableReplicas", 0)
    if serving < ctx.spec.replicas:
        ctx.set_condition("Ready", False, "Creating", f"{serving} of {ctx.spec.replicas} are up")
    ctx.set_status(WebsiteStatus(url=f"http://{ctx.name}.{ctx.namespace}.svc"))


def _server(ctx: Context[WebsiteSpec], labels: dict[str, str]) -> Object:
    mount = {"name": "page", "mountPath": "/usr/share/nginx/html"}
    pod = {
        "containers": [{"name": "web", "image": "nginx:stable", "volumeMounts": [mount]}],
        "volumes": [{"name": "page", "configMap": {"name": ctx.name}}],
    }
    return {
        "replicas": ctx.spec.replicas,
        "selector": {"matchLabels": labels},
        "template": {"metadata": {"labels": labels}, "spec": pod},
    }


WEBSITE = CustomKind(
    "sites.example.org/v1alpha1",
    "Website",
    WebsiteSpec,
    WebsiteStatus,
    short_names=["site"],
    columns=[Column("URL", ".status.url")],
)
OPERATOR = Operator(
    WEBSITE, describe, report, descendants=[builtin.CONFIG_MAP, builtin.DEPLOYMENT, builtin.SERVICE]
)
