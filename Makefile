# Every target sets up what it needs, in .venv/.
PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt
# Test processes already fill the cores.
PYTEST := OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist worksteal --ignore tests/spark --ignore tests/superset --ignore tests/postgres
HILLSTROM := $(or $(DATA),build/data/hillstrom.csv)

.PHONY: demo setup init run hillstrom walkthrough test test-fast test-system test-spark test-postgres test-superset lint docs bench clean

demo: setup
	$(BIN)/uplift demo

setup: .venv/.core

init: setup
	@test -n "$(DATA)" || { echo "Name your file: make init DATA=campaign.csv" >&2; exit 2; }
	@test ! -e study.yml || { echo "study.yml exists. Edit it, or move it first." >&2; exit 2; }
	@$(BIN)/uplift init "$(DATA)" > .venv/draft.yml && mv .venv/draft.yml study.yml
	@echo "Check the guesses in study.yml, then: make run STUDY=study.yml"

run: setup
	@test -n "$(STUDY)" || { echo "Name your study: make run STUDY=study.yml" >&2; exit 2; }
	$(BIN)/uplift run "$(STUDY)"

hillstrom: setup $(if $(DATA),,$(HILLSTROM))
	$(BIN)/uplift run examples/hillstrom/study.yml --source "$(HILLSTROM)"

walkthrough: setup $(if $(DATA),,$(HILLSTROM))
	$(BIN)/python examples/hillstrom/mark_test_rows.py "$(HILLSTROM)" build/data/hillstrom_marked.csv
	$(BIN)/uplift run examples/hillstrom/walkthrough.yml

build/data/hillstrom.csv:
	$(PYTHON) examples/hillstrom/fetch.py $@ $(ADDRESS)

test: .venv/.dev
	$(PYTEST) -m "not system"

test-system: .venv/.dev
	$(PYTEST) -m system

test-fast: .venv/.dev
	$(PYTEST) -m fast

test-spark: .venv/.dev .venv/.spark
	$(BIN)/pytest tests/spark

test-postgres: .venv/.dev
	$(BIN)/pytest tests/postgres

test-superset: .venv/.dev build/superset/.installed
	SUPERSET=$(CURDIR)/build/superset/bin/superset $(BIN)/pytest tests/superset

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/sqlfluff lint dbt_project/models dbt_project/tests dbt_project/analyses

docs: .venv/.dev
	$(BIN)/python docs/generate_tables.py > docs/tables.md

bench: .venv/.peers
	$(foreach name,$(or $(BENCH),speed scale deployment experiments programme accuracy regret verdicts real_data honesty error_rates false_stops drafts),$(BIN)/python -m benchmarks.$(name) &&) true

clean:
	rm -rf .venv dbt_project/target dbt_project/logs

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(not (3, 11) <= sys.version_info < (3, 14) and "upliftdb needs Python 3.11, 3.12 or 3.13. Name one: make PYTHON=python3.13")'
	$(PYTHON) -m venv .venv

.venv/.core: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) --editable .
	$(BIN)/python -m compileall -q models_py
	touch $@

.venv/.dev .venv/.spark: .venv/.core
	$(INSTALL) --editable '.[$(subst .venv/.,,$@)]'
	touch $@

# causalml requires a code formatter that it never imports, and that clashes with dbt. uv can skip it.
.venv/.peers: .venv/.core
	$(INSTALL) uv
	$(BIN)/uv pip install --quiet --python $(BIN)/python --compile-bytecode \
		--overrides benchmarks/overrides.txt --editable '.[peers]'
	touch $@

# Superset's requirements clash with dbt's, so it has an environment of its own.
build/superset/.installed:
	$(PYTHON) -m venv build/superset
	build/superset/bin/pip install --quiet 'apache-superset[duckdb]==6.1.*' rich cachetools flask-caching==2.3.1
	touch $@
