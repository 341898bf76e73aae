# Every target sets up what it needs; scripts/setup says how.
export PATH := $(CURDIR)/.venv/bin:$(CURDIR)/.cache/bin:$(PATH)

SERVERS := python postgres redis
TEST_PROGRAMS := node-tools chromium firefox prometheus pgbouncer weed vault keycloak
COMPILE := uv pip compile setup.cfg --universal --no-header --no-annotate --python-version 3.11 --quiet

.PHONY: help run test test-install test-kafka test-faults bench lint pin

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / {printf "make %-13s %s\n", $$1, $$2}' Makefile
	@echo 'Pass options with ARGS, as in: make run ARGS="--port 9000"'

run: ## Start the service with private servers and a demo investor
	@scripts/setup $(SERVERS)
	@exec .venv/bin/pin-profile dev $(ARGS)

test: ## Run the tests on the embedded broker
	@scripts/setup $(SERVERS) test-tools $(TEST_PROGRAMS)
	.venv/bin/pytest $(ARGS)

test-install: ## Run the tests that install the package from nothing
	@scripts/setup $(SERVERS) test-tools
	.venv/bin/pytest -m install $(ARGS)

test-kafka: ## Run the tests that need Apache Kafka
	@scripts/setup $(SERVERS) test-tools kafka weed chromium prometheus
	.venv/bin/pytest -m 'kafka and not faults' $(ARGS)

test-faults: ## Run the fault suite
	@scripts/setup $(SERVERS) test-tools kafka
	.venv/bin/pytest -n 0 -m faults $(ARGS)

bench: ## Measure the service against its targets
	@scripts/setup $(SERVERS) test-tools kafka weed
	.venv/bin/python -m benchmarks $(ARGS)

lint: ## Check style, types and the direction of imports
	@scripts/setup python test-tools node-tools
	.venv/bin/ruff check
	.venv/bin/ruff format --check
	.venv/bin/mypy
	.venv/bin/lint-imports
	npm run --silent lint

pin: ## Recompile the pinned requirements, and bundle the pages' libraries
	@scripts/setup python uv node-tools
	for name in lit oauth; do \
		npm run --silent bundle <web/static/vendor/$$name.d.ts >web/static/vendor/$$name.js || exit; \
	done
	.venv/bin/$(COMPILE) -o requirements.txt $(ARGS)
	.venv/bin/$(COMPILE) --extra test -c requirements.txt -o requirements-test.txt $(ARGS)
