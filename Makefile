PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check -c constraints.txt

.PHONY: run setup test lint

run: setup
	$(BIN)/classbook run $(ARGS)

setup: .venv/ready

# pip would compile the libraries on one core, with all their own tests. compileall takes a
# fraction of that time. As with pip, a library's file that does not compile is no error.
.venv/ready: pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(0 if (3, 11) <= sys.version_info < (3, 15) else "classbook needs Python 3.11 to 3.14: try make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv
	$(INSTALL) --no-compile -e .
	$(BIN)/python -m compileall -qq -j 0 -x /tests/ .venv/lib || true
	touch $@

.venv/dev-ready: .venv/ready
	$(INSTALL) -e '.[dev]'
	touch $@

# A worker per core, so each gets one thread and one process, unless a test asks for more.
test: .venv/dev-ready
	OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 NUMBA_NUM_THREADS=1 LOKY_MAX_CPU_COUNT=1 \
	    $(BIN)/python -m pytest -n auto --dist loadfile --no-loadscope-reorder $(ARGS)

lint: .venv/dev-ready
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	for folder in hw1 hw3; do MYPYPATH=assignments/shared $(BIN)/mypy assignments/shared assignments/$$folder/*.py || exit; done
	$(BIN)/lint-imports
