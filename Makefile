# `make demo` and `make test` set up all they need in .venv, with the Python of .python-version.

UV := .uv/bin/uv
BIN := .venv/bin
INSTALL = $(UV) pip install --quiet $(COMPILE) --python $(BIN)/python --constraint constraints.txt
GOAL := book a flight SFO to NYC

# Without bytecode, each process that a test starts would compile the project again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test lint pytest browser lock

# The tests compile what they import, and so are spared compiling the rest.
demo: COMPILE := --compile-bytecode
demo: .venv/agent browser
	$(BIN)/python -m webagent.run --goal "$(GOAL)"

test: .venv/everything
	@$(MAKE) --no-print-directory --jobs 2 lint pytest

lint: .venv/everything
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/deno lint --quiet
	$(BIN)/mypy
	$(BIN)/lint-imports

pytest: .venv/everything browser
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 --dist loadfile

browser: .venv/agent
	@$(BIN)/python -m envs.chromium

# Pins the latest release of everything that pyproject.toml allows.
lock: | $(UV)
	$(UV) pip compile pyproject.toml --all-extras --universal --upgrade \
		--no-annotate --no-header --quiet --output-file constraints.txt

$(UV):
	python3 -m venv .uv
	.uv/bin/pip install --quiet uv

$(BIN)/pip: .python-version | $(UV)
	$(UV) venv --clear --seed .venv

.venv/agent: pyproject.toml constraints.txt $(BIN)/pip
	@# On Linux, PyPI's torch brings gigabytes of CUDA, so the CPU build is tried first.
	UV_HTTP_RETRIES=0 $(INSTALL) --no-deps --index-url https://download.pytorch.org/whl/cpu torch 2>/dev/null \
		|| echo "No CPU build of torch could be had; taking the standard one."
	$(INSTALL) --editable '.[local]'
	@touch $@

.venv/everything: .venv/agent
	$(INSTALL) --editable '.[local,miniwob,sites,cluster,mcp,gym,dev]'
	@touch $@
