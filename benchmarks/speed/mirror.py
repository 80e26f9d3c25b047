"""The mirror's process, on 20 clusters of 900 CRDs, and then on one with 10,000 resources."""

from collections.abc import Iterator
from itertools import islice

import psycopg

from benchmarks import fleet, fleet_crds, loading
from benchmarks.mirroring import change, many, outage, start
from benchmarks.mirroring.scene import Scene
from benchmarks.report import Figure
from benchmarks.rig import running
from benchmarks.speed import Options


def measure(options: Options) -> Iterator[Figure]:
    crds = fleet_crds.crds(options.scaled(900))
    trees = fleet.trees(options.scaled(10_000))
    failure = None
    with (
        running() as rig,
        psycopg.connect(rig.console.settings["DATABASE_URL"], autocommit=True) as database,
    ):
        scene = Scene(rig, database, crds, [])
        with loading.filling(rig.client, crds) as add:
            # Only a few yet, because copying 10,000 twenty times would take most of the run.
            scene.trees.extend(add(islice(trees, options.scaled(500) // fleet.TREE_SIZE + 1)))
            loading.install(rig.client, crds[len(fleet.IN_USE) :])
            try:
                yield from many.measure(scene, max(options.scaled(20), 2))
            except TimeoutError as error:
                failure = error  # the other figures do not depend on these
            scene.trees.extend(add(trees))
        scene.megabytes.clear()
        yield from start.measure(scene, options.rounds)
        rig.start("web")
        rig.console.sign_in()
        yield from change.measure(scene, options.rounds)
        yield from change.in_empty_kinds(scene)
        yield from outage.measure(scene, options.rounds, options.scaled(5_000))
    yield Figure("Mirror process, at its largest", max(scene.megabytes), "MB", at_most=150)
    if failure:
        raise failure
