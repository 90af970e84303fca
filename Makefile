PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo setup test slow lint bench

demo: setup
	$(BIN)/memfoam demo

setup: .venv/installed

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable '.[all]'
	touch $@

test: setup
	$(BIN)/pytest --numprocesses 2 --dist worksteal

slow: setup
	$(BIN)/pytest --numprocesses 2 --dist worksteal -m slow

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

bench: setup
	$(BIN)/python -m bench
