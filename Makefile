PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
# The tests run the sources as they are. The service is installed, so its hot modules are compiled.
SERVE_VENV ?= .venv-serve
SOURCES := $(shell find partitioner service -type f ! -name '*.pyc')

.PHONY: serve setup test lint format load latency clean

# For example: make serve ARGS="--port 9000"
serve: $(SERVE_VENV)/.installed
	$(SERVE_VENV)/bin/tpu-partitioner serve $(ARGS)

setup: $(VENV)/.dev

# The tests of a file stay in one process, since they share servers and answers.
# Many start Python, which must keep its bytecode or compile the sources each time.
test: setup
	PYTHONDONTWRITEBYTECODE= $(BIN)/python -m pytest -q -n auto --dist loadfile $(ARGS)

lint: setup
	$(BIN)/ruff format --check .
	$(BIN)/ruff check .
	$(BIN)/mypy --strict
	$(BIN)/lint-imports

format: setup
	$(BIN)/ruff check --fix-only .
	$(BIN)/ruff format .

# Not `load` first: that word starts a directive of make.
latency load: setup
	$(BIN)/python -m benchmarks.$@ $(ARGS)

clean:
	rm -rf .venv .venv-serve build dist *.egg-info .*_cache

$(SERVE_VENV)/.installed: pyproject.toml setup.py requirements/runtime.txt $(SOURCES)
	$(PYTHON) -m venv $(SERVE_VENV)
	rm -rf build
	$(SERVE_VENV)/bin/python -m pip install -q -r requirements/runtime.txt .
	touch $@

$(VENV)/.dev: pyproject.toml requirements/runtime.txt requirements/dev.txt
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install -q -r requirements/runtime.txt -r requirements/dev.txt -e .
	touch $@
