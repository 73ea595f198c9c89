# Checks of what a release ships. Each builds from clean, in an environment of its own under build/.
RELEASE := $(abspath build/release)
WHEEL = $(RELEASE)/wheelhouse/*.whl
MOST_WHEEL_BYTES := 5000000

# $(call environment,NAME) makes an empty one, and $(call pip,NAME) installs into it.
environment = $(PYTHON) -m venv --clear $(RELEASE)/$1 && $(call pip,$1) "pip>=25.1"
pip = $(RELEASE)/$1/bin/python -m pip install --quiet
# $(call reads,COMMAND) runs it on the example image, away from the checkout.
reads = export FLEETOCR_MODEL_DIR="$$($(BIN)/python tests/weights.py)" && cd / && \
	$1 "$(abspath examples/receipt.png)" | grep "Almond croissant"

.PHONY: wheel test-wheel test-git test-oldest test-frozen

wheel:
	rm -rf $(RELEASE)/dist $(RELEASE)/wheelhouse
	$(call environment,tools) auditwheel build patchelf
	$(RELEASE)/tools/bin/python -m build --outdir $(RELEASE)/dist
	PATH="$(RELEASE)/tools/bin:$$PATH" auditwheel repair --wheel-dir $(RELEASE)/wheelhouse $(RELEASE)/dist/*.whl
	test $$(cat $(WHEEL) | wc -c) -lt $(MOST_WHEEL_BYTES)
	@ls -l $(WHEEL)

test-wheel: wheel $(VENV)/installed
	$(call environment,wheel)
	$(call pip,wheel) $(WHEEL)
	$(call reads,$(RELEASE)/wheel/bin/fleetocr read)
	$(call pip,wheel) --group test --group integrations
	$(RELEASE)/wheel/bin/$(PYTEST) $(TESTS)

test-git: $(VENV)/installed
	$(call environment,git)
	$(call pip,git) "git+file://$(CURDIR)"
	$(call reads,$(RELEASE)/git/bin/fleetocr read)

# The integrations are left out, as their hosts ask for newer versions of what they share with us.
# Before version 13 Pillow cannot decode an uncompressed YCbCr TIFF, which is then an InputError.
test-oldest: wheel
	$(call environment,oldest)
	sed -n '/^dependencies/,/^]/s/^  "\(.*\)>=\(.*\)",$$/\1==\2/p' pyproject.toml | tee $(RELEASE)/oldest.txt
	$(call pip,oldest) --requirement $(RELEASE)/oldest.txt --group test $(WHEEL)
	$(RELEASE)/oldest/bin/$(PYTEST) -k "not YCbCr-TIFF" $(TESTS)

test-frozen: wheel $(VENV)/installed
	$(call environment,frozen)
	$(call pip,frozen) pyinstaller $(WHEEL)
	cd $(RELEASE)/frozen && bin/pyinstaller --log-level WARN "$(abspath examples/read_image.py)"
	$(call reads,FLEETOCR_CACHE_DIR=$(RELEASE)/frozen/cache $(RELEASE)/frozen/dist/read_image/read_image)
