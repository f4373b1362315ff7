# make bench [ONLY="quiet still"] [DATA=folder]. The Makefile defines BIN and `setup-dev`.
.PHONY: bench

bench: setup-dev
	tests/stack/install.sh $(BIN)/python
	$(BIN)/python -m benchmarks $(ONLY) $(if $(DATA),--data "$(DATA)")
