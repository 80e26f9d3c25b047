"""Deployments and the Service. Their pods meet the `restricted` Pod Security Standard."""

from collections.abc import Mapping, Sequence

from reconcilers.resource.keys import Object

NAME_LABEL = "app.kubernetes.io/name"
NOBODY = 65534
PORTS = {"web": 8000, "dispatch": 8383}
LOCAL_REDIS = "redis://127.0.0.1:6379/0"
NOTIFICATIONS = "/etc/xplane-admin"
OWN_NAMESPACE = {"fieldRef": {"fieldPath": "metadata.namespace"}}

_LARGER = {
    # These two hold graphs and whole lists of objects.
    "mirror": {"cpu": "1", "memory": "1Gi"},
    "web": {"cpu": "1", "memory": "2Gi"},
    # Every upgrade waits for this one, which loads the state of every migration.
    "migrate": {"cpu": "1", "memory": "1Gi"},
    # A worker uses about 145 MB before a provider has imported its cloud's SDK. Like `web`, it has
    # room for two of a Composition's programs to reach their own memory limit before it does.
    "worker": {"cpu": "1", "memory": "2Gi"},
}
_RESOURCES = {"cpu": "200m", "memory": "200Mi"}
# The limits of a dispatcher that runs helm as it starts, to check a watches file.
CHECKS_WATCHES = {"cpu": "1", "memory": "512Mi"}


def from_secret(name: str, key: str) -> Object:
    return {"secretKeyRef": {"name": name, "key": key}}


def role(name: str, image: str, settings: Mapping[str, str | Object], secret: str) -> Object:
    """A container that runs one role. The optional Secret `secret` holds further settings."""
    container = _container(name, image, ["xplane-admin", name])
    if port := PORTS.get(name):
        settings = {**settings, "XPLANE_HOST": "0.0.0.0"}
        container["command"].append(f"--port={port}" if name == "web" else f"--health-port={port}")
        container |= {
            "ports": [{"name": name, "containerPort": port}],
            "startupProbe": _probe("/healthz", name) | {"periodSeconds": 3, "failureThreshold": 60},
            "livenessProbe": _probe("/healthz", name),
            "readinessProbe": _probe("/readyz", name),
        }
    elif name in ("mirror", "worker"):
        # No liveness probe: a restart cannot mend PostgreSQL or Redis, whose outage fails a check.
        check = {"command": ["xplane-admin", name, "--check"]}
        container["readinessProbe"] = {"exec": check, "periodSeconds": 30, "timeoutSeconds": 20}
    return container | {
        "envFrom": [{"secretRef": {"name": secret, "optional": True}}],
        "env": [
            {"name": variable, "value" if isinstance(value, str) else "valueFrom": value}
            for variable, value in sorted(settings.items())
        ],
    }


def redis(image: str) -> Object:
    """A Redis sidecar for one pod. A sidecar starts before the roles and stops after them."""
    command = ["redis-server", "--bind", "127.0.0.1", "--save", ""]
    return _container("redis", image, command) | {"restartPolicy": "Always"}


def deployment(
    name: str, namespace: str, containers: Sequence[Object], first: Sequence[Object] = ()
) -> Object:
    pod = {
        "serviceAccountName": name,
        # A Service called `xplane` would otherwise set XPLANE_PORT.
        "enableServiceLinks": False,
        "terminationGracePeriodSeconds": 45,  # 30 s for reconciles, then 5 s for actions
        "securityContext": {
            "runAsNonRoot": True,
            "runAsUser": NOBODY,
            "runAsGroup": NOBODY,
            "seccompProfile": {"type": "RuntimeDefault"},
        },
        **({"initContainers": list(first)} if first else {}),
        "containers": list(containers),
        "volumes": [{"name": "tmp", "emptyDir": {}}],
    }
    return {
        "apiVersion": "apps/v1",
        "kind": "Deployment",
        "metadata": {"name": name, "namespace": namespace},
        "spec": {
            "replicas": 1,
            "selector": {"matchLabels": {NAME_LABEL: name}},
            "template": {"metadata": {"labels": {NAME_LABEL: name}}, "spec": pod},
        },
    }


def mount_notifications(deployment: Object, secret: str) -> None:
    folder, pod = NOTIFICATIONS, deployment["spec"]["template"]["spec"]
    pod["volumes"].append({"name": "notifications", "secret": {"secretName": secret}})
    [container] = pod["containers"]
    container["volumeMounts"].append(
        {"name": "notifications", "mountPath": folder, "readOnly": True}
    )
    container["env"].append(
        {"name": "XPLANE_NOTIFICATIONS", "value": f"{folder}/notifications.yaml"}
    )


def service(name: str, namespace: str, deployment: str) -> Object:
    return {
        "apiVersion": "v1",
        "kind": "Service",
        "metadata": {"name": name, "namespace": namespace},
        "spec": {
            "selector": {NAME_LABEL: deployment},
            "ports": [{"name": "http", "port": 80, "targetPort": "web"}],
        },
    }


def _container(name: str, image: str, command: list[str]) -> Object:
    return {
        "name": name,
        "image": image,
        "command": command,
        "resources": {"requests": _RESOURCES, "limits": _LARGER.get(name, _RESOURCES)},
        "securityContext": {
            "allowPrivilegeEscalation": False,
            "readOnlyRootFilesystem": True,
            "capabilities": {"drop": ["ALL"]},
        },
        "volumeMounts": [{"name": "tmp", "mountPath": "/tmp"}],
    }


def _probe(path: str, port: str) -> Object:
    return {"httpGet": {"path": path, "port": port}, "timeoutSeconds": 10}
