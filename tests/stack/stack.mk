# Targets for the services. The Makefile defines BIN, `setup` and `setup-dev`.
.PHONY: protos check-protos test-stack up

protos: setup-dev
	protos/generate.sh $(BIN) services

check-protos: setup-dev
	tests/stack/install.sh $(BIN)/python tools
	.cache/stack/tools/bin/buf lint protos
	rm -rf .cache/protos && mkdir -p .cache/protos
	protos/generate.sh $(BIN) .cache/protos
	diff -r -x '__*' .cache/protos/plumewatch/v1 services/plumewatch/v1 \
		|| { echo 'The generated code is stale: run `make protos`.'; exit 1; }

test-stack: setup-dev
	tests/stack/install.sh $(BIN)/python
	$(BIN)/pytest tests/stack

up: setup
	@rm -rf out/up
	@echo "These cameras are simulated. The console: http://localhost:8080/ (Ctrl-C stops)"
	@$(BIN)/plumewatch up --simulate --data-dir out/up
