VERSION ?= 1.0.0
IMG ?= example.com/timer/operator:$(VERSION)
KUSTOMIZE ?= kustomize
BUNDLE_METADATA_OPTS ?= --channels=alpha

.PHONY: bundle
bundle:
	operator-sdk generate kustomize manifests -q
	cd config/default && $(KUSTOMIZE) edit set image controller=$(IMG)
	$(KUSTOMIZE) build config/manifests | operator-sdk generate bundle -q --overwrite --version $(VERSION) $(BUNDLE_METADATA_OPTS)
	operator-sdk bundle validate ./bundle
