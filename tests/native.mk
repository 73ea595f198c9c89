# The native code on emulated CPUs and under sanitizers, on x86-64 Linux. Each build has a folder of its own.
NATIVE := $(abspath build/native)
SEEDS ?= 40
JOBS ?= $(shell nproc)
SANITIZE := -O1 -g1 -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all
ARM := -DCMAKE_SYSTEM_NAME=Linux -DCMAKE_SYSTEM_PROCESSOR=aarch64 -DCMAKE_CXX_COMPILER=aarch64-linux-gnu-g++
QEMU_ARM := qemu-aarch64 -L /usr/aarch64-linux-gnu

# $(call native,FOLDER,COMPILER FLAGS,TARGET,CMAKE OPTIONS)
native = PATH="$(abspath $(BIN)):$$PATH" && \
	cmake -S . -B $(NATIVE)/$1 -G Ninja -DFLEETOCR_NATIVE_TESTS=ON -DCMAKE_CXX_FLAGS="$2" $4 >/dev/null && \
	cmake --build $(NATIVE)/$1 --parallel $(JOBS) --target $3 -- --quiet

.PHONY: test-native test-arm test-old-x86 test-symbols test-sanitize-quick test-sanitize test-threads

test-native: test-arm test-old-x86 test-symbols test-sanitize-quick test-threads

test-arm: $(VENV)/tools
	@$(call native,arm,-O3 -Wno-psabi,parity,$(ARM))
	$(QEMU_ARM) -cpu neoverse-n1 $(NATIVE)/arm/tests/native/parity $(SEEDS) neondot
	$(QEMU_ARM) -cpu cortex-a53 $(NATIVE)/arm/tests/native/parity 5 portable

# An instruction that leaked from a wider set would be illegal here. The kernels are the installed wheel's own.
test-old-x86: $(VENV)/installed
	@$(call native,x86,-O3,parity,-DFLEETOCR_CORE=$(abspath $(VENV))/build/libfleetocr_core.a)
	$(NATIVE)/x86/tests/native/parity $(SEEDS)
	qemu-x86_64 -cpu Haswell,check=off $(NATIVE)/x86/tests/native/parity 5 avx2
	qemu-x86_64 -cpu Nehalem $(NATIVE)/x86/tests/native/parity 5 portable

test-symbols: $(VENV)/tools
	@$(call native,symbols,-O0,kernels_portable kernels_avx2 kernels_avxvnni kernels_avx512vnni kernels_avx512zen)
	$(BIN)/python tests/native/symbols.py $(NATIVE)/symbols

test-sanitize-quick: $(VENV)/tools
	@$(call native,sanitize,$(SANITIZE),parity)
	$(NATIVE)/sanitize/tests/native/parity $(SEEDS)

# Python is not built with the sanitizer, so that and the C++ runtime that it hooks must be loaded first.
# It aborts where `new` would throw, so the tests that exhaust memory are left out.
test-sanitize: $(VENV)/dev
	PATH="$(abspath $(BIN)):$$PATH" CXXFLAGS="$(SANITIZE)" $(INSTALL) --no-build-isolation --no-deps --upgrade \
	  --target $(NATIVE)/site --config-settings=build-dir=$(NATIVE)/extension \
	  --config-settings=cmake.build-type=Debug --config-settings=install.strip=false .
	PYTHONPATH=$(NATIVE)/site ASAN_OPTIONS=detect_leaks=0:allocator_may_return_null=1 \
	  LD_PRELOAD="$$($(CXX) -print-file-name=libasan.so) $$($(CXX) -print-file-name=libstdc++.so)" \
	  $(BIN)/python -m pytest --quiet --capture=sys -p under_sanitizers \
	  -k "not out_of_memory and not exhausts" $(TESTS)

# ThreadSanitizer's memory layout clashes with the address randomisation of recent kernels.
test-threads: $(VENV)/tools
	@$(call native,threads,-O1 -g -fsanitize=thread,pool)
	$$(setarch -R true 2>/dev/null && echo setarch -R) $(NATIVE)/threads/tests/native/pool
