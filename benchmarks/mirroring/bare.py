"""The baseline of a cold start: lists the CRDs and every kind, and only counts the objects.

Like the mirror, it is a process of its own, uses the project's client, and lists 16 kinds at once.
"""

import sys
from concurrent.futures import ThreadPoolExecutor

from reconcilers.kube.client import Client, Query
from reconcilers.resource.keys import CRD, Kind, Object


def _kind(crd: Object) -> Kind:
    spec, names = crd["spec"], crd["spec"]["names"]
    return Kind(spec["group"], spec["versions"][0]["name"], names["kind"], names["plural"])


def main(kubeconfig: str) -> None:
    client = Client.connect(kubeconfig)
    kinds = [_kind(crd) for crd in client.items(Query(CRD, page_size=20))]
    with ThreadPoolExecutor(16) as pool:
        print(sum(pool.map(lambda kind: sum(1 for _ in client.items(Query(kind))), kinds)))


if __name__ == "__main__":
    main(sys.argv[1])
