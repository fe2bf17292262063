PYTHON ?= python3
UV := .tools/bin/uv
BIN := .venv/bin
PHANTOMS := runs/demo/shards/phantoms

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
	$(BIN)/firstread predict runs/demo/model --text \
	  $(PHANTOMS)/$$(grep -m 1 ',test,pleural_effusion,' $(PHANTOMS)/boxes.csv | cut -d , -f 1)

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

test: setup
	$(BIN)/pytest -q

wheel: setup
	$(UV) build --quiet --wheel
	$(BIN)/python .ci/check_wheel.py dist/firstread-*.whl
