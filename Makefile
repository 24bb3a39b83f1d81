PYTHON ?= python3
PORT ?= 8000
BIN := .venv/bin
PYTEST := OPENBLAS_NUM_THREADS=1 $(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile

.PHONY: run install test test-slow lint bench accuracy pins

run: install
	@$(BIN)/protcensus serve --port $(PORT)

install: .venv/installed

test: .venv/installed-dev
	$(PYTEST) -m 'not slow' $(ARGS)

# These spend much of their time waiting, so more of them run at once than there are cores.
test-slow: .venv/installed-dev
	$(PYTEST) -m slow --numprocesses 3 $(ARGS)

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/python manage.py makemigrations --check --dry-run --settings tests.settings

bench: .venv-bench/installed
	.venv-bench/bin/python -m tests.benchmarks.speed $(ARGS)

accuracy: install
	$(BIN)/python -m tests.benchmarks.accuracy

# Needs uv. Run it after changing the dependencies in pyproject.toml.
pins:
	uv pip compile --quiet --universal --no-header --no-annotate --python-version 3.11 pyproject.toml -o requirements.txt
	uv pip compile --quiet --universal --no-header --no-annotate --python-version 3.11 pyproject.toml --extra dev \
		-c requirements.txt -o requirements-dev.txt

.venv/installed: requirements.txt pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --disable-pip-version-check -r requirements.txt
	$(BIN)/pip install --quiet --disable-pip-version-check --no-deps -e .
	@touch $@

.venv/installed-dev: requirements-dev.txt .venv/installed
	$(BIN)/pip install --quiet --disable-pip-version-check -r requirements-dev.txt
	@touch $@

# The peers stay out of .venv. Their requirements are resolved around our pins.
.venv-bench/installed: requirements-dev.txt pyproject.toml
	$(PYTHON) -m venv .venv-bench
	.venv-bench/bin/pip install --quiet --disable-pip-version-check -c requirements-dev.txt -e '.[bench]'
	@touch $@
