PYTHON ?= $(shell deploy/python.sh "$(CURDIR)/.venv-python")
VENV ?= .venv
BIN := $(VENV)/bin
export ORT_DISABLE_TELEMETRY := 1

.PHONY: demo test lint lock

demo: $(VENV)/.has-demo
	$(BIN)/cardiod demo

test: $(VENV)/.has-demo $(VENV)/.has-test
	$(BIN)/pytest -n auto $(PYTEST_ARGS)

lint: $(VENV)/.has-demo $(VENV)/.has-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo

lock: $(VENV)/.has-test
	$(BIN)/uv pip compile --quiet --universal --upgrade --all-extras \
		--no-header --no-annotate pyproject.toml -o constraints.txt

$(BIN)/pip:
	"$(PYTHON)" -m venv $(VENV)

$(VENV)/.has-%: pyproject.toml constraints.txt | $(BIN)/pip
	$(BIN)/pip install --quiet --constraint constraints.txt --editable ".[$*]"
	touch $@
