PYTHON ?= python3
BIN := .venv/bin

.PHONY: run setup test lint

run: setup
	$(BIN)/classbook run $(ARGS)

setup: .venv/ready

.venv/ready: pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(0 if (3, 11) <= sys.version_info < (3, 15) else "classbook needs Python 3.11 to 3.14: try make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --disable-pip-version-check -c constraints.txt -e '.[dev]'
	touch $@

# A worker per core, so each gets one thread and one process, unless a test asks for more.
test: setup
	OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 NUMBA_NUM_THREADS=1 LOKY_MAX_CPU_COUNT=1 \
	    $(BIN)/python -m pytest -n auto --dist loadfile --no-loadscope-reorder $(ARGS)

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	for folder in hw1 hw3; do MYPYPATH=assignments/shared $(BIN)/mypy assignments/shared assignments/$$folder/*.py || exit; done
	$(BIN)/lint-imports
