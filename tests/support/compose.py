"""Run as a module, this fetches docker-compose and prints the folder that holds it."""

import sys

from xplane_admin.sandbox import binaries

COMPOSE = binaries.PackageBundle("compose", "docker-compose", ("docker-compose",))

if __name__ == "__main__":
    print(binaries.fetch(COMPOSE, lambda line: print(line, file=sys.stderr)))
