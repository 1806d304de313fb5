# make release [PACKAGE=flux VERSION=2.8.8 FROM=install.yaml TARGET=openshift ARGS=...]
PACKAGE ?= kettle
VERSION ?= $(if $(filter kettle,$(PACKAGE)),0.4.0)

# Set OLMKIT=olmkit to use an installed binary in place of this checkout.
OLMKIT ?= cargo run --locked --

# The values reach the shell through the environment, so that a path may hold spaces or quotes. Make puts those
# from its command line there by itself.
export PACKAGE VERSION
need = $(if $($(1)),,$(error $(1) is not set; run make $@ PACKAGE=$(PACKAGE) $(1)=$(2)))

.PHONY: release submit test docs bench

release:
	$(call need,VERSION,1.2.3)
	@$(OLMKIT) release "bundles/$$PACKAGE" "$$VERSION" $${FROM:+--from "$$FROM"} $${TARGET:+--target "$$TARGET"} $(ARGS)

submit:
	$(call need,VERSION,1.2.3)
	$(call need,REPO,../community-operators)
	@$(OLMKIT) submit "bundles/$$PACKAGE" "$$VERSION" --repo "$$REPO" $(ARGS)

test:
	cargo test --locked

# Rewrites the files that are made from the code.
docs:
	OLMKIT_REWRITE=1 cargo test --locked --test cli the_examples_are_current
	OLMKIT_REWRITE=1 cargo test --locked --test cli the_generated_pages_are_current

bench:
	cargo bench --locked --bench offline
