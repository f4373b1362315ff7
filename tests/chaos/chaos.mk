# Faults dealt to real processes, on loopback. docs/reliability.md describes them.
.PHONY: chaos test-chaos

# About two hours. SCENARIO=outage picks tests by name.
chaos: setup-dev
	tests/stack/install.sh $(BIN)/python
	$(BIN)/pytest tests/chaos --capture=no -k '$(SCENARIO)'

test-chaos: setup-dev
	tests/stack/install.sh $(BIN)/python
	$(BIN)/pytest tests/chaos/test_short.py
