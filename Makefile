PYTHON ?= python3
UV := .tools/bin/uv
BIN := .venv/bin

.PHONY: setup demo test lint wheel bench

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
	$(BIN)/pytest -q

wheel: setup
	$(UV) build --quiet --wheel
	$(BIN)/python .ci/check_wheel.py dist/firstread-*.whl

# MODEL=RUN/model IMAGES=FOLDER add the rows for `predict`.
bench: setup
	$(BIN)/python -m tests.benchmarks.bench_model $(if $(MODEL),--model $(MODEL) --images $(IMAGES))
	$(BIN)/python -m tests.benchmarks.bench_prepare
