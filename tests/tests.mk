# Tests, linters and benchmarks. docs/development.md describes the targets.

# The system's Python, because that is where the distribution installs pytest.
PYTHON ?= /usr/bin/python3
# Tests spend much of their time waiting, so there are more workers than cores.
TEST_JOBS ?= $(shell echo $$(($$(nproc) + 1)))
SANITIZERS := -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer
PYTEST = $(PYTHON) -m pytest tests/e2e -q -n $(TEST_JOBS) $(if $(ONLY),-k '$(ONLY)')

.PHONY: test e2e sanitized-programs sanitize fuzz fuzzers bench format
.PHONY: lint lint-c lint-format lint-shell lint-python lint-page

# One suite at a time, even under -j, so that their output stays apart. Each end-to-end test runs
# once: under the sanitizers if it can.
test: all $(BUILD)/tests/unit
	$(MAKE) --no-print-directory unit
	$(MAKE) --no-print-directory sanitize
	$(MAKE) --no-print-directory fuzz
	$(MAKE) --no-print-directory e2e MARKED=unsanitized

e2e: all
	PROCTRACE_BUILD=$(abspath $(BUILD)) $(PYTEST) $(if $(MARKED),-m '$(MARKED)')

# The sanitized tests and the fuzzers share their objects. clang links the sanitizers statically,
# which they must be: a shared ASan runtime refuses to start behind LD_PRELOAD.
SANITIZED := $(BUILD)/sanitize
IN_SANITIZED := --no-print-directory BUILD=$(SANITIZED) CC=clang CFLAGS='-O1 -g' \
	SANITIZE='$(SANITIZERS) -fsanitize=fuzzer-no-link'

# The libraries are never sanitized, so those of the plain build serve.
sanitized-programs: all
	$(MAKE) $(IN_SANITIZED) $(SANITIZED)/bin/proctrace-run $(SANITIZED)/tests/unit
	$(RM) -r $(SANITIZED)/lib
	cp -a $(BUILD)/lib $(SANITIZED)/lib

sanitize: sanitized-programs
	$(SANITIZED)/tests/unit $(ONLY)
	PROCTRACE_BUILD=$(abspath $(SANITIZED)) $(PYTEST) -m 'not unsanitized'

# Each tests/fuzz/NAME.c is a libFuzzer target, which starts from the files in NAME.seeds, if any.
# The short run is seeded and starts afresh. A timed one is random, and keeps its corpus.
FUZZ_RUNS ?= 3000
FUZZERS := $(basename $(notdir $(wildcard tests/fuzz/*$(ONLY)*.c)))
FUZZ_SUPPORT := tests/unit/trace_check.c tests/unit/journal_support.c
FUZZ_LIMIT = $(if $(FUZZ_SECONDS),-max_total_time=$(FUZZ_SECONDS),-seed=1 -runs=$(FUZZ_RUNS))

fuzz:
	$(MAKE) $(IN_SANITIZED) fuzzers

fuzzers: $(FUZZERS:%=run-fuzzer-%)

run-fuzzer-%: $(BUILD)/fuzzers/%
	@$(if $(FUZZ_SECONDS),,$(RM) -r $<.short;) mkdir -p $<.short $<.corpus
	$< $(FUZZ_LIMIT) -timeout=60 -artifact_prefix=$<- $<.$(if $(FUZZ_SECONDS),corpus,short) \
		$(wildcard tests/fuzz/$*.seeds) 2>$<.log || { tail -n 60 $<.log; false; }
	@tail -n 1 $<.log

$(FUZZERS:%=$(BUILD)/fuzzers/%): $(BUILD)/fuzzers/%: $(BUILD)/obj/$(TOOL)/tests/fuzz/%.o \
		$(call objects,$(TOOL),$(FUZZ_SUPPORT)) $(BUILD)/obj/tool.a
	@mkdir -p $(@D)
	$(LINK) $(SANITIZE) -fsanitize=fuzzer $^ $(TRACE_LIBS) -pthread -o $@

bench: all
	PROCTRACE_BUILD=$(abspath $(BUILD)) PYTHONPATH=scripts $(PYTHON) -m bench $(ONLY)

# Lint.

CODE_FOLDERS := cli preload scripts shared tests
LINT_C ?= $(shell find $(CODE_FOLDERS) -name '*.[ch]' 2>/dev/null)
# How many states the static analyzer explores in a function. Its own 225000 takes far longer.
LINT_DEPTH ?= 10000
scripts_for = $(shell grep -rlIE '^.!/.*$(1)$$' .ci scripts tests)
PYTHON_COMMANDS = $(call scripts_for,python3)

lint: lint-python lint-page lint-shell lint-format lint-c

lint-c: $(patsubst %.c,$(BUILD)/obj/lint/%.passed,$(filter %.c,$(LINT_C)))

# gcc compiles in full, since its optimizer finds some of the warnings. If the build has just done
# that with -Werror, set LINT_AFTER_BUILD=1, and gcc only lists the headers of the built files.
is_built = $(and $(LINT_AFTER_BUILD),$(wildcard $(BUILD)/obj/plain/$*.o $(BUILD)/obj/probe/$*.o))

# A file is checked again only when it or one of its headers changes. clang-tidy also gives
# clang's own warnings.
$(BUILD)/obj/lint/%.passed: %.c .clang-tidy Makefile
	@mkdir -p $(@D)
	gcc $(LANGUAGE) $(WARNINGS) -Werror -O2 -MMD -MP -MT $@ -MF $(@:.passed=.d) \
		$(if $(is_built),-E,-S) $< -o /dev/null
	clang-tidy --quiet $< -- $(LANGUAGE) $(WARNINGS) -fno-caret-diagnostics \
		-Xclang -analyzer-config -Xclang max-nodes=$(LINT_DEPTH)
	@touch $@

lint-format:
	clang-format --dry-run --Werror $(LINT_C)

lint-shell:
	shellcheck $(call scripts_for,sh)

lint-python:
	flake8 scripts tests $(PYTHON_COMMANDS)
	MYPYPATH=scripts mypy --strict --scripts-are-modules --no-error-summary \
		--cache-dir $(BUILD)/mypy $(shell find scripts -name '*.py') $(PYTHON_COMMANDS)

# The page's scripts share one scope, so tsc finds undefined names and eslint need not.
# Debian's eslint looks for its modules where only Debian's own Node.js does.
lint-page:
	NODE_PATH=/usr/share/nodejs:/usr/lib/nodejs eslint --format unix cli/render/page/assets
	tsc --allowJs --checkJs --strict --noEmit --skipLibCheck --target es2020 cli/render/page/assets/*.js

format:
	clang-format -i $(LINT_C)
