# demo      build, then count triangles and multiply a block-sparse matrix from C; MTX=file picks the graph
# test      install what the tests need, then run them all
# ctest     the tests under tests_c/ only; CTEST_ARGS='-R mxm' picks some
# bench     time Lacuna beside its peers; BENCH=name picks one
# gpu-kit   pack tests and benchmarks for a GPU machine with no Rust and no network
# drop-in   link libgraphblas.so.10, .so.9 and librocsparse.so.1 under build/PROFILE/drop-in/
# headers   generate include/ again
# coverage  generate docs/graphblas-coverage.md again
# lint      formatting, clippy, feature subsets, ruff and mypy

PROFILE ?= release
JOBS ?= $(shell nproc)
LACUNA_DEPS ?= .deps
CARGO_TARGET_DIR ?= target
export LACUNA_DEPS

# A file name is text, whatever it holds.
override MTX := $(value MTX)
export MTX

BUILD := build/$(PROFILE)
LIBRARY_DIR := $(CARGO_TARGET_DIR)/$(PROFILE)
CMAKE_BIN := $(LACUNA_DEPS)/cmake/cmake/data/bin
WARNINGS := -Wall -Wextra -Werror

.PHONY: library demo test rust-test ctest configure programs bench gpu-kit headers coverage lint clean

library:
	cargo build --profile $(patsubst debug,dev,$(PROFILE))

-include drop-in.mk

demo: library
	@mkdir -p $(BUILD)
	$(CC) -std=c11 -O2 $(WARNINGS) -Iinclude examples/*.c -o $(BUILD)/demo \
	    -L"$(LIBRARY_DIR)" -llacuna -lm -Xlinker -rpath -Xlinker "$$(realpath "$(LIBRARY_DIR)")"
	@$(BUILD)/demo $${MTX:+"$$MTX"}

test: rust-test ctest

rust-test:
	cargo test

ctest: programs
	"$(CMAKE_BIN)/ctest" --test-dir $(BUILD) --parallel $(JOBS) --output-on-failure --no-tests=error $(CTEST_ARGS)

configure:
	scripts/install-deps $(DEPS)
	"$(CMAKE_BIN)/cmake" -S tests_c -B $(BUILD) --log-level=WARNING \
	    -DLACUNA_LIBRARY_DIR="$$(realpath -m "$(LIBRARY_DIR)")" -DLACUNA_DEPS="$$(realpath "$(LACUNA_DEPS)")"

programs: library configure
	"$(CMAKE_BIN)/cmake" --build $(BUILD) --parallel $(JOBS) $(if $(PROGRAMS),--target $(PROGRAMS)) -- --quiet

bench: DEPS = cmake suitesparse9 suitesparse10
bench: PROGRAMS = benchmarks
bench: programs
	$(BUILD)/kit/run bench $(BENCH)

gpu-kit: DEPS = cmake nvrtc suitesparse9 suitesparse10
gpu-kit: PROGRAMS = kit
gpu-kit: programs
	scripts/pack-gpu-kit $(BUILD)/kit build/gpu-kit.tar.xz

headers:
	cargo run --quiet --package lacuna-headers

coverage: DEPS = cmake suitesparse10
coverage: PROGRAMS = coverage
coverage: programs

lint:
	scripts/lint

clean:
	rm -rf build
	cargo clean
