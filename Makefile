PYTHON ?= python3
BIN := .venv/bin
# Without bytecode on disk, each process that a test starts would compile the whole project again.
PYTEST := env -u PYTHONDONTWRITEBYTECODE $(BIN)/python -m pytest --dist worksteal
CATALOG := locale/es/LC_MESSAGES/django

.PHONY: run install test test-fast lint bench pictures messages

run: install
	exec $(BIN)/python manage.py start --demo-if-new $(ARGS)

install: .venv/.installed $(CATALOG).mo

# Many tests wait on a browser or a lease, so one more process than there are cores keeps them busy.
test: install .venv/.installed-dev
	$(PYTEST) -n $$(($$(getconf _NPROCESSORS_ONLN) + 1)) $(ARGS)

test-fast: install .venv/.installed-dev
	$(PYTEST) -n auto -m fast $(ARGS)

lint: install .venv/.installed-dev node_modules
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/deptry .
	npx tsc -p jsconfig.json
	$(BIN)/python manage.py makemigrations --check --dry-run

bench: install .venv/.installed-dev
	$(BIN)/python -m benchmarks.runs
	$(BIN)/python -m benchmarks.scale
	$(BIN)/python -m benchmarks.imports
	$(BIN)/python -m benchmarks.traces
	$(BIN)/python -m benchmarks.canvas

pictures: install .venv/.installed-dev
	$(BIN)/python -m benchmarks.pictures

# Only this target needs gettext: it collects new texts for translation.
messages: install
	$(BIN)/python manage.py makemessages -l es --no-location --no-wrap --no-obsolete -i .venv -i tests -i node_modules
	msgcat --sort-output --no-wrap -o $(CATALOG).po $(CATALOG).po
	sed -i.bak '/^"POT-Creation-Date/d' $(CATALOG).po && rm $(CATALOG).po.bak

$(BIN)/python:
	$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Raíz needs Python 3.11 or newer: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv

.venv/.installed: requirements.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet --disable-pip-version-check -r requirements.txt
	touch $@

.venv/.installed-dev: requirements-dev.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet --disable-pip-version-check -r requirements-dev.txt
	touch $@

$(CATALOG).mo: $(CATALOG).po | .venv/.installed
	$(BIN)/pybabel --quiet compile --domain django --directory locale

node_modules: package-lock.json
	npm ci --silent
	touch $@
