# Each target sets up the virtual environment that it needs.
PYTHON ?= python3
LIGHT := .venv
FULL := .venv-dev

.PHONY: demo test test-arm test-py310 test-numpy2 lint bench gateware dev

# The main job, on the light install.
demo: $(LIGHT)/installed
	$(LIGHT)/bin/jam-edge demo --report demo.html

test: dev
	$(FULL)/bin/python -m pytest

# The runtime elsewhere: see docs/testing.md. TESTS narrows the last two.
test-arm: $(LIGHT)/installed
	tests/lanes/arm.sh $(LIGHT)/bin/python

test-py310: dev
	tests/lanes/py310.sh $(FULL)/bin/python $(TESTS)

test-numpy2:
	tests/lanes/numpy2.sh $(PYTHON) $(TESTS)

lint: dev
	$(FULL)/bin/ruff check .
	$(FULL)/bin/ruff format --check .
	$(FULL)/bin/mypy
	rm -rf build/imports
	$(FULL)/bin/python setup.py --quiet build_py --build-lib build/imports
	cd build/imports && $(abspath $(FULL))/bin/lint-imports --no-cache --no-logo ../../pyproject.toml

# Speed beside the peers: see docs/speed.md. PARTS narrows it. Needs gnss-sdr.
bench: dev
	@$(FULL)/bin/python benchmarks/speed.py $(PARTS)

# Verilog and the Vivado build, in build/gateware, with a lint and a count of resources. Needs Verilator.
gateware: dev
	$(FULL)/bin/python -m jam_edge.overlays build/gateware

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
