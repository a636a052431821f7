PYTHON ?= python3
PORT ?= 8000
BIN := .venv/bin
CATALOGUE := peer_review/locale/pt/LC_MESSAGES/django

.PHONY: install demo test test-quick test-browser test-lti lint messages requirements

install: .venv/installed

.venv/installed: pyproject.toml requirements.txt requirements-dev.txt
	@$(PYTHON) -c 'import sys; sys.exit("Python 3.11 or newer is needed: set PYTHON." if sys.version_info < (3, 11) else 0)'
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet -r requirements.txt -r requirements-dev.txt
	$(BIN)/pip install --quiet --no-deps --no-build-isolation --editable .
	$(BIN)/python -m compileall -q consensus_grading peer_review
	$(BIN)/consensus-grading fetch-model || echo "Until it is fetched, comments wait to be screened."
	touch $@

# Open edX's LTI code is AGPL, so it stays in an environment of its own, for tests only.
.venv-lti/installed: tests/peer_review/lti/open_edx/requirements.txt
	test -x .venv-lti/bin/pip || $(PYTHON) -m venv .venv-lti
	.venv-lti/bin/pip install --quiet -r $<
	touch $@

demo: install
	$(BIN)/peer-review demo --port $(PORT)

test: install
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile $(ARGS)

# The methods, the files, the site's rules and release. The two slowest parts of the library are left out.
test-quick: install
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile -m "not browser and not processes" \
		tests/consensus_grading --ignore tests/consensus_grading/essays --ignore tests/consensus_grading/files/test_layout.py \
		tests/peer_review/test_rules.py tests/peer_review/domain/grades/test_release.py $(ARGS)

test-browser: install
	NO_SKIP=1 $(BIN)/pytest -m browser $(ARGS)

test-lti: install .venv-lti/installed
	NO_SKIP=1 $(BIN)/pytest -m lti $(ARGS)

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	DJANGO_SETTINGS_MODULE=tests.settings $(BIN)/python manage.py makemigrations --check --dry-run

# Needs GNU gettext. Fill in the new messages in the .po file, then run it again.
messages: install
	DJANGO_SETTINGS_MODULE=tests.settings $(BIN)/python manage.py makemessages --locale pt --add-location file --no-obsolete \
		--ignore tests --ignore benchmarks --ignore 'consensus_grading/*.html'
	msgfmt --check-format -o $(CATALOGUE).mo $(CATALOGUE).po

requirements: install
	$(BIN)/uv pip compile --quiet --universal --python-version 3.11 --no-annotate --custom-compile-command "make requirements" \
		pyproject.toml -o requirements.txt
	$(BIN)/uv pip compile --quiet --universal --python-version 3.11 --no-annotate --custom-compile-command "make requirements" \
		pyproject.toml --extra dev --constraint requirements.txt -o requirements-dev.txt
