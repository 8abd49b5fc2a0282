PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint docs benchmark setup

demo: setup
	$(BIN)/tresaudit demo

test: setup
	$(BIN)/pytest -n 2 --dist loadfile $(PYTEST_FLAGS)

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
	touch $@
