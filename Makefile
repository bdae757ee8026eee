PYTHON ?= $(shell for p in python3 python3.13 python3.12 python3.11; do \
	$$p -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null && echo $$p && break; done)
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt --editable

.PHONY: run serve test lint check format stubs messages constraints bench faults certs baseline

run: .venv/.installed ## Analyse a question: live when keys are set, else the made-up examples
	@$(BIN)/citeproof demo

serve: .venv/.installed ## Run all five services
	$(BIN)/citeproof serve

test: .venv/.installed-dev ## Run the tests
	@# The tests start hundreds of processes, which may not be allowed to write bytecode.
	@$(BIN)/python -m compileall -q shared app gateway services
	$(BIN)/pytest -q -n 3

lint: .venv/.installed-dev ## Check style, types, service boundaries, protos, their compatibility, stub drift and translations
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/buf lint
	$(BIN)/buf format --diff --exit-code
	PATH="$(CURDIR)/$(BIN):$$PATH" scripts/breaking.sh
	$(BIN)/python scripts/stubs.py --check
	$(BIN)/python scripts/catalogue.py --check

check: lint test

format: .venv/.installed-dev
	$(BIN)/ruff check --fix --quiet --exit-zero .
	$(BIN)/ruff format .
	$(BIN)/buf format --write

stubs: .venv/.installed-dev ## Regenerate the Python stubs, the descriptor set and the reference from protos/
	$(BIN)/python scripts/stubs.py

messages: .venv/.installed-dev ## Add new messages to the Korean catalogue, and list those that lack a translation
	$(BIN)/python scripts/catalogue.py

baseline: .venv/.installed-dev ## At a release: make today's protos what later ones must stay compatible with
	$(BIN)/buf build --exclude-source-info --output protos/released.binpb

certs: ## Make certificates for a trial, in deploy/certs
	deploy/make-certs.sh deploy/certs

constraints: .venv/.installed-dev ## Pin every dependency again
	$(BIN)/uv export --quiet --all-extras --no-hashes --no-emit-project --no-annotate --no-header -o constraints.txt

bench: .venv/.installed-dev ## Run the benchmarks
	$(BIN)/python -m benchmarks.scaling
	$(BIN)/python -m benchmarks.overhead
	$(BIN)/python -m benchmarks.memory
	$(BIN)/python -m benchmarks.judging
	$(BIN)/python -m benchmarks.verifying
	$(BIN)/python -m benchmarks.brands
	$(BIN)/python -m benchmarks.verdicts 60a7179

faults: .venv/.installed-dev ## Kill each service, fill the disk and restore a backup under load, and count what is lost
	$(BIN)/python -m benchmarks.faults

$(BIN)/python:
	@test -n "$(PYTHON)" || { echo "citeproof needs Python 3.11 or newer; name one with PYTHON=..." >&2; exit 1; }
	$(PYTHON) -m venv .venv || { rm -rf .venv; exit 1; }

.venv/.installed: pyproject.toml constraints.txt | $(BIN)/python
	@echo "Installing citeproof into .venv"
	@$(INSTALL) .
	@touch $@

.venv/.installed-dev: pyproject.toml constraints.txt | $(BIN)/python
	@echo "Installing citeproof and its development tools into .venv"
	@$(INSTALL) '.[dev]'
	@touch $@ .venv/.installed
