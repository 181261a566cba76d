PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint bench

demo: .venv/runs
	$(BIN)/aocdsl run screen.lark examples/screen.txt

test: .venv/develops
	$(BIN)/pytest -q -n auto

lint: .venv/develops
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

bench:
	$(PYTHON) -m venv --clear .venv/bench
	.venv/bench/bin/pip install --quiet .
	.venv/bench/bin/python benchmarks/bench.py $(ONLY)

.venv/runs: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/develops: .venv/runs
	$(BIN)/pip install --quiet --editable '.[dev]'
	touch $@
