"""What each further cluster costs one mirror. All are contexts for the same API server."""

import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import yaml

from benchmarks.mirroring.scene import Scene, forget
from benchmarks.report import Figure

_PATIENCE = 360.0


def measure(scene: Scene, clusters: int) -> Iterator[Figure]:
    one, _, _ = _mirror(scene, 1)
    began = time.monotonic()
    largest, threads, sockets = _mirror(scene, clusters)
    yield Figure(f"Cold start and stop with {clusters} clusters", time.monotonic() - began, "s")
    size = f"{clusters} clusters, each of {len(scene.crds):,} CRDs"
    size += f" and {sum(map(len, scene.trees)):,} resources"
    further = (largest - one) / (clusters - 1)
    yield Figure("Mirror memory for each further cluster", further, "MB", at_most=30, note=size)
    yield Figure("Threads for each cluster", threads / clusters, "threads", at_most=10)
    yield Figure("Sockets for each cluster", sockets / clusters, "sockets", at_most=30)


def _mirror(scene: Scene, clusters: int) -> tuple[float, int, int]:
    """A cold start's largest size in MB, and its threads and sockets when every kind is fresh."""
    names = [f"{number}-of-{clusters}" for number in range(clusters)]
    document = yaml.safe_load(Path(scene.rig.settings["KUBECONFIG"]).read_text())
    document["contexts"] = [document["contexts"][0] | {"name": name} for name in names]
    fresh = "mirror_resourcekind WHERE synced AND cluster_id = ANY(%s)"
    kinds = clusters * (len(scene.crds) + 1)  # Secrets are one more kind
    scene.megabytes.clear()
    with tempfile.NamedTemporaryFile("w") as file:
        yaml.safe_dump(document | {"current-context": names[0]}, file)
        file.flush()
        settings = {"KUBECONFIG": file.name, "XPLANE_CONTEXTS": ",".join(names)}
        scene.rig.start("mirror", settings=settings)
        try:
            scene.wait("every cluster", lambda: scene.count(fresh, names) == kinds, 0.2, _PATIENCE)
            scene.weigh()
            threads, sockets = scene.threads_and_sockets()
        finally:
            scene.rig.supervisor.stop("mirror")
            forget(scene.database)
            scene.database.execute("TRUNCATE mirror_cluster CASCADE; DELETE FROM mirror_mirror")
    return max(scene.megabytes), threads, sockets
