PYTHON ?= python3
BIN := .venv/bin
PORT ?= 8000

# The tests start many processes, and each would compile every module again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: run test lint schema lock platforms

run: export REMEMBER_DATA_DIR ?= $(CURDIR)/.data
run: .venv/installed
	$(BIN)/remember import examples/memories.jsonl
	$(BIN)/remember serve --port $(PORT)

test: export OPENBLAS_NUM_THREADS := 1
test: .venv/installed
	$(BIN)/pytest $(TESTS)

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/pyright
	$(BIN)/lint-imports

schema: .venv/installed
	$(BIN)/remember schema > schema.graphql

lock:
	uv pip compile --quiet --universal --python-version 3.11 --extra dev --no-annotate \
		--custom-compile-command "make lock" --output-file constraints.txt pyproject.toml

# pip takes the newest version in a range, and would compile it if it has no wheel. So each such version must have one.
PLATFORMS := x86_64-apple-darwin aarch64-apple-darwin x86_64-pc-windows-msvc aarch64-manylinux_2_28 x86_64-manylinux_2_28
RESOLVE := uv pip compile --quiet --no-header --no-annotate --python-version 3.12 pyproject.toml
platforms:
	for platform in $(PLATFORMS); do \
		$(RESOLVE) --python-platform $$platform | \
		$(RESOLVE) --python-platform $$platform --only-binary :all: --constraints - >/dev/null || exit; done
	echo transformers | $(RESOLVE) --extra langgraph --extra openai-agents - | grep -E '^(transformers|langgraph|openai-agents)='

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt --editable '.[dev]'
	touch $@
