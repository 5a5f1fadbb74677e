# `make EXE=name` builds the engine as ./name. It calls rustc directly, so it needs no registry.
EXE ?= elomill-engine
RUSTC ?= rustc
# The processor to build for. `make CPU=generic` gives a slower program that runs on any.
CPU = native
# The network to embed.
EVALFILE ?= default.nnue
export ELOMILL_NETWORK := $(if $(filter /%,$(firstword $(EVALFILE))),,$(CURDIR)/)$(EVALFILE)

LIBRARY := target/make/libelomill_engine.rlib
FLAGS := --edition 2024 -C opt-level=3 -C codegen-units=1 -C panic=abort -C target-cpu=$(CPU) $(RUSTFLAGS)
export CARGO_PKG_VERSION := $(shell sed -n 's/^version = "\(.*\)".*/\1/p' Cargo.toml)

# Always rebuilt, so that a change of compiler or flags never leaves a stale binary.
.PHONY: engine
engine:
	mkdir -p $(dir $(LIBRARY))
	$(RUSTC) $(FLAGS) --crate-type rlib --crate-name elomill_engine src/lib.rs -o $(LIBRARY)
	$(RUSTC) $(FLAGS) -C lto --extern elomill_engine=$(LIBRARY) src/main.rs -o "$(EXE)"
