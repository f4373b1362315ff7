PYTHON ?= python3
BIN = .venv/bin
PIP = $(BIN)/pip install --quiet --constraint constraints.txt

.PHONY: demo test lint setup setup-dev constraints

# Passed on as typed: a password may hold a dollar sign.
unexport SOURCE
demo: export DEMO_SOURCE := $(value SOURCE)
demo: setup
ifdef SOURCE
	@$(BIN)/plumewatch detect "$$DEMO_SOURCE" --out out/demo
else
	@echo "This footage is simulated. For real footage: make demo SOURCE=file, folder or URL"
	@rm -rf out/simulated
	@$(BIN)/plumewatch simulate out/simulated
	@$(BIN)/plumewatch detect out/simulated --out out/demo
endif

test: setup-dev
	$(BIN)/pytest --numprocesses 2 --dist loadfile

lint: setup-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

setup: .venv/.runtime
setup-dev: .venv/.dev

.venv/.runtime: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(PIP) --editable .
	@touch $@

.venv/.dev: .venv/.runtime
	$(PIP) --editable ".[train,dev]"
	@touch $@

# Pins what is installed now. Torch chooses its own GPU libraries for each platform.
constraints:
	$(BIN)/pip list --format freeze --exclude-editable --exclude pip \
		| grep -v -E '^(nvidia-|cuda-|triton==)' > constraints.txt

include tests/stack/stack.mk
include tests/deploy/deploy.mk
include tests/console/console.mk
include tests/chaos/chaos.mk
include benchmarks/bench.mk
