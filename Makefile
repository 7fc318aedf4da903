PYTHON ?= python3
BIN := .venv/bin
BIOME := @biomejs/biome@2.6.12

.PHONY: install demo test test-quick lint constraints

install: .venv/installed

demo: install
	$(BIN)/aura demo

# In the order of the folders, so that the few long tests do not come last and leave a core idle.
test: install
	$(BIN)/pytest --numprocesses 2 --dist loadfile --no-loadscope-reorder

# The rules alone, with no servers.
test-quick: install
	$(BIN)/pytest --numprocesses 2 tests/domain tests/readers tests/surface

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	npx --yes $(BIOME) ci --error-on-warnings

# Pins what is installed now.
constraints: install
	$(BIN)/python -m pip freeze --exclude-editable > constraints.txt

.venv/installed: pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "AURA needs Python 3.11 or newer: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv
	@echo "Installing the Python packages; this takes about a minute."
	$(BIN)/python -m pip install --quiet --no-compile --constraint constraints.txt --editable '.[dev]'
	$(BIN)/python -m compileall -q -j 0 -x olefile2 .venv/lib shared services  # on every core; olefile2 is Python 2
	touch $@
