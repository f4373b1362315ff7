# The console in a real browser. The Makefile defines BIN and `setup-dev`.
.PHONY: test-console

test-console: setup-dev
	tests/console/install.sh
	$(BIN)/pytest tests/console
