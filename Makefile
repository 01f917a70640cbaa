PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/bin

.PHONY: run test lint bench pictures clean

run: $(VENV)/.run
	@exec $(BIN)/gdtui $(ARGS)

test: $(VENV)/.test
	$(BIN)/pytest -q -n auto --maxprocesses 4 $(ARGS)

lint: $(VENV)/.test $(VENV)/.lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Measured as users get it: installed, with compiled bytecode and nothing extra.
bench:
	$(MAKE) VENV=.venv-bench .venv-bench/bin/pip
	.venv-bench/bin/pip install --quiet '.[bench]'
	.venv-bench/bin/python -m benchmarks $(ARGS)

pictures: $(VENV)/.test $(VENV)/.pictures
	$(BIN)/python -m scripts.pictures

clean:
	rm -rf .venv .venv-* dist

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null || { \
		echo "gdtui needs Python 3.11 or newer. Name one with: make PYTHON=python3.11"; exit 1; }
	@$(PYTHON) -m venv $(VENV) >/dev/null 2>&1 || { rm -rf $(VENV); \
		echo "Python could not make $(VENV). On Debian or Ubuntu: sudo apt install python3-venv"; \
		exit 1; }

$(VENV)/.run: pyproject.toml | $(BIN)/pip
	@echo "Setting up $(VENV); this happens once."
	@$(BIN)/pip install --quiet --editable .
	@touch $@

$(VENV)/.test $(VENV)/.lint $(VENV)/.pictures: $(VENV)/.%: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable '.[$*]'
	@touch $@ $(VENV)/.run
