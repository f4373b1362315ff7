# The Makefile defines BIN and `setup-dev`.
.PHONY: test-deploy

test-deploy: setup-dev
	tests/deploy/install.sh $(BIN)/python
	$(BIN)/pytest tests/deploy
