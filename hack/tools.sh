#!/bin/sh
# Makes the named programs available in .tools/bin: from the PATH where they are on it, else from
# conda-forge where micromamba is, else from their Go modules.
set -eu
tools=$(cd "$(dirname "$0")/.." && pwd)/.tools
mkdir -p "$tools/bin"

from_conda() { # PROGRAM PACKAGE
	micromamba create --quiet --yes --prefix "$tools/conda/$1" --channel conda-forge "$2" >&2
	ln -sf "$tools/conda/$1/bin/$1" "$tools/bin/$1"
}

provide() { # PROGRAM CONDA_PACKAGE GO_PACKAGE
	if [ -x "$tools/bin/$1" ] || command -v "$1" >/dev/null; then
		return
	elif command -v micromamba >/dev/null; then
		from_conda "$1" "$2"
	else
		GOBIN=$tools/bin go install "$3"
	fi
}

# Converted charts must render under Helm 3 too, whose program has the same name as Helm 4's.
helm3() {
	if [ -x "$tools/bin/helm3" ] || env helm3 version >/dev/null 2>&1; then
		return
	elif command -v micromamba >/dev/null; then
		micromamba create --quiet --yes --prefix "$tools/helm3" --channel conda-forge kubernetes-helm=3 >&2
	else
		GOBIN=$tools/helm3/bin go install helm.sh/helm/v3/cmd/helm@v3.19.0
	fi
	ln -sf "$tools/helm3/bin/helm" "$tools/bin/helm3"
}

# kube-apiserver, etcd and kubectl cannot be built with `go install`, so the last resort is setup-envtest.
servers() {
	if [ -n "${KUBEBUILDER_ASSETS:-}" ]; then
		return
	fi
	for server in kube-apiserver:kubernetes-server=1.34 etcd:etcd kubectl:kubernetes-client=1.34; do
		name=${server%%:*}
		if [ -x "$tools/bin/$name" ] || command -v "$name" >/dev/null; then
			continue
		elif command -v micromamba >/dev/null; then
			from_conda "$name" "${server#*:}"
		else
			assets=$(go run sigs.k8s.io/controller-runtime/tools/setup-envtest@v0.25.3 use 1.34.x --bin-dir "$tools/envtest" -p path)
			ln -sf "$assets/$name" "$tools/bin/$name"
		fi
	done
}

# The test needs the Kubernetes provider on disk, in the plugins folder of the same prefix. Only conda-forge has that.
opentofu() {
	if [ -x "$tools/bin/tofu" ]; then
		return
	elif command -v micromamba >/dev/null &&
		micromamba create --quiet --yes --prefix "$tools/opentofu" --channel conda-forge \
			opentofu=1 terraform-provider-kubernetes=3 >&2; then
		ln -sf "$tools/opentofu/bin/tofu" "$tools/bin/tofu"
	else
		echo "tools.sh: OpenTofu and its Kubernetes provider are not installed, so their test will not run" >&2
	fi
}

for program; do
	case $program in
	kustomize) provide kustomize kustomize=5.8 sigs.k8s.io/kustomize/kustomize/v5@v5.8.1 ;;
	helm) provide helm kubernetes-helm=4 helm.sh/helm/v4/cmd/helm@v4.3.2 ;;
	golangci-lint) provide golangci-lint golangci-lint=2 github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.12.2 ;;
	goreleaser) provide goreleaser goreleaser=2 github.com/goreleaser/goreleaser/v2@latest ;;
	helm3) helm3 ;;
	servers) servers ;;
	opentofu) opentofu ;;
	*)
		echo "tools.sh: unknown program $program" >&2
		exit 2
		;;
	esac
done
