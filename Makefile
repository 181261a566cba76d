PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
EXTENSION := editors/vscode

.PHONY: demo test lint sanitize campaign platforms bench vscode

demo: $(VENV)/runs
	$(BIN)/aocdsl run screen.lark examples/screen.txt

# Without npm, the tests of the VS Code extension are skipped.
test: $(VENV)/develops $(if $(shell command -v npm),$(EXTENSION)/node_modules)
	$(BIN)/pytest -q -n auto --dist worksteal

lint: $(VENV)/develops
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports --no-cache --no-logo
	$(BIN)/mypy

# The tests of generated C again, under the address and undefined-behaviour sanitizers, with a check for leaks
# and a collection of cycles at every allocation. Needs gcc on Linux.
# `[vm` leaves out the cases whose first parameter is that engine. `--capture=sys` lets a sanitizer's report through.
sanitize: $(VENV)/develops
	CC=gcc LD_PRELOAD=$$(gcc -print-file-name=libasan.so) ASAN_OPTIONS=detect_leaks=0:allocator_may_return_null=1 \
	AOCDSL_CFLAGS='-O0 -fsanitize=address,undefined -fno-sanitize-recover=all -DAOCDSL_CHECKED -DAOCDSL_STRESS' \
	$(BIN)/pytest -q -n auto --dist worksteal --capture=sys -k 'not [vm' grammars tests/features tests/compiler tests/native tests/engine/test_engines_agree.py

# Random programs on fresh seeds, against CPython. It prints the seeds, which AOCDSL_TEST_SEEDS takes to try them again.
PROGRAMS ?= 100
campaign: $(VENV)/develops
	first=$$(date +%s) && export AOCDSL_TEST_SEEDS=$$first:$$((first + $(PROGRAMS))) && echo "seeds $$AOCDSL_TEST_SEEDS" && \
	AOCDSL_CFLAGS='-O0 -DAOCDSL_CHECKED -DAOCDSL_STRESS' $(BIN)/pytest -q -n auto tests/compiler/test_random_programs.py

# The test that is too slow for `make test`, and then Windows and Arm. See .ci/platforms.
platforms: $(VENV)/develops
	AOCDSL_TEST_EXE=1 $(BIN)/pytest -q tests/distribution -k executable
	.ci/platforms

# An old pip writes a launcher that imports `re`.
install = $(PYTHON) -m venv --clear $1 && $1/bin/pip install --quiet --upgrade pip && $1/bin/pip install --quiet $2

bench:
	$(call install,.venv/bench,'.[lsp]')
ifdef BESIDE
	rm -rf .venv/beside && mkdir .venv/beside && git archive $(BESIDE) | tar -xC .venv/beside
	$(call install,.venv/beside/.venv,'./.venv/beside[lsp]')
endif
	.venv/bench/bin/python benchmarks/bench.py $(if $(BESIDE),--beside=.venv/beside) $(ONLY)

vscode: $(EXTENSION)/node_modules
	mkdir -p dist
	cd $(EXTENSION) && npx --yes @vscode/vsce@3.9.2 package --allow-missing-repository --skip-license --out ../../dist/aocdsl.vsix

$(EXTENSION)/node_modules: $(EXTENSION)/package.json
	cd $(EXTENSION) && npm install --silent --no-audit --no-fund
	touch $@

$(VENV)/runs: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --editable .
	touch $@

$(VENV)/develops: $(VENV)/runs
	$(BIN)/pip install --quiet --editable '.[dev]'
	touch $@
