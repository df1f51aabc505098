# Needs only Python 3.11 to 3.13. The environment is made in .venv on first use.
PYTHON ?= python3
VENV ?= .venv
EXTRAS ?= dev
BIN := $(abspath $(VENV))/bin
READY := $(VENV)/.installed-$(EXTRAS)
export PATH := $(BIN):$(PATH)

.PHONY: run test check install benchmark constraints

run: install  ## The main job. Settings go in ARGS: make run ARGS="C=10 kernel=poly"
	"$(BIN)/svmlab" run $(ARGS)

test: check  ## The checks, then all tests. Compiling first spares each worker doing so.
	"$(BIN)/python" -c "from svmlab.svm import SVC, warm_up; warm_up(SVC(), None, range(3))"
	"$(BIN)/pytest" -q -n auto --dist loadfile $(ARGS)

check: install
	"$(BIN)/ruff" check .
	"$(BIN)/ruff" format --check .
	"$(BIN)/mypy"
	"$(BIN)/lint-imports"

install: $(READY)

benchmark:  ## ARGS="--data FOLDER" adds the public sets; ARGS=--quick runs a subset.
	$(MAKE) install EXTRAS=benchmark
	env -u OPENBLAS_CORETYPE -u OPENBLAS_L2_SIZE "$(BIN)/python" -m benchmarks $(ARGS)

constraints:  ## Pin anew after a change to the dependencies. It needs uv.
	uv pip compile --quiet --universal --python-version 3.11 --all-extras --no-header \
		--no-annotate --output-file constraints.txt pyproject.toml

$(READY): pyproject.toml constraints.txt
	$(PYTHON) -m venv "$(VENV)"
	@echo "Installing the pinned dependencies into $(VENV). This takes a few minutes, once."
	"$(BIN)/python" -m pip install --quiet --constraint constraints.txt --editable ".[$(EXTRAS)]"
	"$(BIN)/python" -m compileall -q pipeline
	touch "$@"
