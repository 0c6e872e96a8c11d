PYTHON ?= python3
BIN := .venv/bin
PYTEST := $(BIN)/pytest --numprocesses 2 --dist loadfile

.PHONY: demo test test-full check wheel

demo: .venv/installed
	$(BIN)/alphastar train demo --out runs/demo

test: check .venv-sc2/installed
	$(PYTEST) -m "not slow and not sc2"

test-full: check .venv-sc2/installed
	$(PYTEST) -m "not sc2"

check: .venv/installed
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

wheel: .venv/installed
	.ci/wheel $(BIN)/python

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable ".[dev]"
	touch $@

# python-sc2 overwrites s2clientprotocol's files, so the tests run it from an environment of its own.
.venv-sc2/installed: Makefile
	$(PYTHON) -m venv .venv-sc2
	.venv-sc2/bin/pip install --quiet 'burnysc2==7.3.*'
	touch $@
