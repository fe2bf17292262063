PYTHON ?= python3
UV := .tools/bin/uv
BIN := .venv/bin

.PHONY: setup demo test drills docs reference lint wheel bench

setup: .venv/.synced

$(UV):
	$(PYTHON) -m venv .tools
	.tools/bin/pip install --quiet "uv>=0.14,<0.15"

.venv/.synced: pyproject.toml uv.lock | $(UV)
	$(UV) sync --locked --quiet --python $(PYTHON)
	touch $@

demo: setup
	$(BIN)/firstread run --out runs/demo
	$(BIN)/firstread predict runs/demo/model runs/demo/shards/phantoms/images/phantom00010-2.png --text

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

test: setup
	$(BIN)/pytest -q -m "not drill"

drills: setup
	$(BIN)/pytest -q -m drill

# Builds the manual into site/. A dead link or anchor fails it.
docs: setup
	$(BIN)/zensical build --strict --clean

# Rewrites the manual's pages that follow from the code.
reference: setup
	$(BIN)/python -m tests.docs.generate

wheel: setup
	$(UV) build --quiet --clear --wheel
	$(BIN)/python .ci/check_wheel.py dist/firstread-*.whl

# Writes the tables of docs/performance.md, which says what ONLY, DATA and RUN are.
bench: setup
	$(BIN)/python -m benchmarks.performance $(ONLY) $(if $(DATA),--data $(DATA)) $(if $(RUN),--run $(RUN))
