# Every target sets up .venv first. ARGS is passed on: make demo ARGS="--port 8080"

PYTHON ?= python3
BIN := .venv/bin

.PHONY: help demo test test-slow test-all conformance lint bench chaos chart

help:
	@echo "make demo         run everything on this machine, with a sandbox cluster and samples"
	@echo "make test         run the quick tests"
	@echo "make test-slow    run the tests that make test leaves out"
	@echo "make test-all     run every test"
	@echo "make conformance  compare with the real Go libraries, which it builds; with CLUSTER=FILE,"
	@echo "                  test against the Crossplane in that kubeconfig's disposable cluster"
	@echo "make lint         check style, types and layering"
	@echo "make bench        measure speed against its targets"
	@echo "make chaos        provision and delete under faults, and check the end state"
	@echo "make chart        regenerate the Helm chart's files from xplane_admin/deploy/"
	@echo "make .env         generate the passwords that docker-compose.yml needs"

demo: .venv/.has-sandbox
	@exec $(BIN)/xplane-admin demo --dir .xplane/demo $(ARGS)

# One process for each lane that tests/conftest.py fills.
test: SELECT := -n 3 -m "not slow"
test-slow: SELECT := -n 4 -m slow
test-all: SELECT := -n 4
# The tests start many processes. Under PYTHONDONTWRITEBYTECODE, each would compile the source.
test test-slow test-all: .venv/.has-test
	@$(BIN)/python -m compileall -q benchmarks pytest_xplane_admin reconcilers xplane_admin
	@exec $(BIN)/python -m pytest --dist loadgroup $(SELECT) $(ARGS)

# A CLUSTER that only happens to be in the environment must not choose a cluster.
ifeq ($(origin CLUSTER),command line)
conformance: SELECT := "--cluster=$(CLUSTER)" $(REGISTRY_ADDRESS:%=--registry-address=%)
endif
conformance: .venv/.has-test
ifeq ($(origin CLUSTER),command line)
	@test -f "$(CLUSTER)" -a -s "$(CLUSTER)" || { \
		echo "CLUSTER must name the kubeconfig of a disposable cluster, and '$(CLUSTER)' is missing or empty" >&2; exit 1; }
endif
	@$(BIN)/python -m compileall -q conformance pytest_xplane_admin reconcilers xplane_admin
	@$(BIN)/python -m conformance.support.go
	@exec $(BIN)/python -m pytest conformance $(SELECT) $(ARGS)

bench: .venv/.has-bench
	@exec $(BIN)/python -m benchmarks $(ARGS)

chaos: .venv/.has-sandbox
	@exec $(BIN)/python -m benchmarks.chaos $(ARGS)

chart: .venv/.has-sandbox
	@$(BIN)/python -m xplane_admin.deploy.chart charts/xplane-admin/generated

lint: .venv/.has-lint
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

.env:
	@umask 077 && $(PYTHON) -c 'import os, secrets; print(f"POSTGRES_PASSWORD={secrets.token_hex()}\nREDIS_PASSWORD={secrets.token_hex()}\nXPLANE_USER={os.getuid() or 1000}:{os.getgid() or 1000}", file=open(".env", "x"))'
	@echo "Wrote .env"

.venv/.has-sandbox: EXTRAS := kcl,sandbox
.venv/.has-test: EXTRAS := ansible,kcl,sandbox,test
.venv/.has-bench: EXTRAS := kcl,sandbox,bench
.venv/.has-lint: EXTRAS := ansible,kcl,sandbox,test,bench,lint
.venv/.has-sandbox .venv/.has-test .venv/.has-bench .venv/.has-lint: pyproject.toml constraints.txt | $(BIN)/pip
	@echo "Installing Python packages into .venv"
	@# Ansible's bundle has some ninety collections. Compiling them all would be time lost.
	@$(if $(findstring ansible,$(EXTRAS)),$(BIN)/python -m pip install --disable-pip-version-check -c constraints.txt --no-compile --no-deps ansible)
	@$(BIN)/python -m pip install --disable-pip-version-check -c constraints.txt -e ".[$(EXTRAS)]"
	@touch $@

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null || { \
		echo "xplane-admin needs Python 3.11 or newer, which $(PYTHON) is not: try make $(MAKECMDGOALS) PYTHON=python3.12" >&2; exit 1; }
	@$(PYTHON) -c 'import ensurepip' 2>/dev/null || { \
		echo "$(PYTHON) cannot make a virtual environment: on Debian or Ubuntu, install python3-venv" >&2; exit 1; }
	@echo "Creating .venv"
	@$(PYTHON) -m venv .venv
