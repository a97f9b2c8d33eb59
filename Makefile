# Each target sets up the virtual environment that it needs.
PYTHON ?= python3
LIGHT := .venv
FULL := .venv-dev

.PHONY: demo test lint dev

# The main job, on the light install.
demo: $(LIGHT)/installed
	$(LIGHT)/bin/jam-edge demo --report demo.html

test: dev
	$(FULL)/bin/python -m pytest

lint: dev
	$(FULL)/bin/ruff check .
	$(FULL)/bin/ruff format --check .
	$(FULL)/bin/mypy

# Every extra. The emulator needs Python 3.10 to 3.12: choose one with PYTHON=python3.12.
dev: $(FULL)/installed

$(LIGHT)/installed: pyproject.toml setup.py
	$(PYTHON) -m venv $(LIGHT)
	$(LIGHT)/bin/python -m pip install --quiet --editable .
	touch $@

$(FULL)/installed: pyproject.toml setup.py
	$(PYTHON) -m venv $(FULL)
	$(FULL)/bin/python -m pip install --quiet torch==2.13.0 --editable '.[dev,emulator,notebooks,train,fftw,gateware]'
	touch $@
