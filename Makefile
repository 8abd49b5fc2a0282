PYTHON ?= python3
BIN := .venv/bin
# For two cores. The worker that has the Slurm labs mostly waits.
WORKERS ?= 3

.PHONY: demo quick test lint docs benchmark setup

demo: setup
	$(BIN)/tresaudit demo

quick: setup
	$(BIN)/pytest -n 2 --dist loadgroup -m 'not servers and not slow' $(PYTEST_FLAGS)

test: setup
	$(BIN)/pytest -n $(WORKERS) --dist loadgroup --no-loadscope-reorder $(PYTEST_FLAGS)

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: setup
	$(BIN)/python -m tests.reference

benchmark: setup
	$(BIN)/python -m tests.benchmarks.run

setup: .venv/installed

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --disable-pip-version-check --editable '.[dev]'
	# As pip does for a wheel. Without it, each run under PYTHONDONTWRITEBYTECODE compiles the whole package again.
	$(BIN)/python -m compileall -q tresaudit
	touch $@
