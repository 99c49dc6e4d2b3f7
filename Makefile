# `make run`, `make serve` and `make test` set up all that they need. ARGS= passes flags: make run ARGS="--workers 1"
PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin

.PHONY: run serve test test-quick lint bench protocol

run: $(VENV)/installed
	@$(BIN)/arena run tournaments.yaml $(ARGS)

# Serves the contest in contest/, which it writes the first time.
serve: $(VENV)/installed-server
	@$(BIN)/arena serve contest/tournaments.yaml $(ARGS)

# Many tests wait, so it takes three workers to keep two cores busy.
test: $(VENV)/installed-dev
	$(BIN)/pytest -n 3 --dist loadfile --no-loadscope-reorder $(ARGS)

# Every test that is not marked slow. tests/conftest.py says which are.
test-quick: $(VENV)/installed-dev
	$(BIN)/pytest -n 2 -m "not slow" $(ARGS)

# Outside the modules that need an extra, what only an extra supplies counts as undeclared.
WITH_NO_EXTRAS := --optional-dependencies-dev-groups bench,dev,cluster,server,training \
	--extend-exclude 'arena/server/|arena/training/(aec|episode|gym)\.py'

lint: $(VENV)/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/deptry arena
	$(BIN)/deptry arena $(WITH_NO_EXTRAS)

bench: $(VENV)/installed-bench
	$(BIN)/python -m benchmarks.speed $(ARGS)

# Write the transcript in protocol/, and every JSON Schema, anew.
protocol: $(VENV)/installed
	$(BIN)/python -m tests.protocol_files
	$(BIN)/python -c "import arena.tournament.file as f, json; print(json.dumps(f.json_schema(), indent=2))" > docs/tournaments.schema.json

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null || \
		{ echo "Missing: Python 3.11 or later. Install it, or name it: make PYTHON=python3.12 $(MAKECMDGOALS)"; exit 1; }
	@$(PYTHON) -c 'import ensurepip, venv' 2>/dev/null || \
		{ echo "Missing: Python's venv module. On Debian or Ubuntu: sudo apt install python3-venv"; exit 1; }
	$(PYTHON) -m venv $(VENV)

$(VENV)/installed: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable .
	@touch $@

$(VENV)/installed-%: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable ".[$*]"
	@touch $@ $(VENV)/installed
