PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: serve setup test lint format load latency clean

# For example: make serve ARGS="--port 9000"
serve: $(VENV)/.runtime
	$(BIN)/tpu-partitioner serve $(ARGS)

setup: $(VENV)/.dev

test: setup
	$(BIN)/python -m pytest -q $(ARGS)

lint: setup
	$(BIN)/ruff format --check .
	$(BIN)/ruff check .
	$(BIN)/mypy --strict
	$(BIN)/lint-imports

format: setup
	$(BIN)/ruff check --fix-only .
	$(BIN)/ruff format .

load latency: setup
	$(BIN)/python -m benchmarks.$@ $(ARGS)

clean:
	rm -rf .venv build dist *.egg-info .*_cache

$(VENV)/.runtime: pyproject.toml requirements/runtime.txt
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install -q -r requirements/runtime.txt -e .
	touch $@

$(VENV)/.dev: $(VENV)/.runtime requirements/dev.txt
	$(BIN)/python -m pip install -q -r requirements/dev.txt
	touch $@
