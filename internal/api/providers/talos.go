package providers

import (
	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/api/crd"
	"github.com/capi-migrate/capi-migrate/internal/api/rules"
)

// talos follows api/v1alpha3/conversion.go of the bootstrap provider's v0.7.0-alpha.2. No spec changes.
var talos = provider{
	name: "Talos bootstrap", from: "v1alpha3", to: capi.V1Beta1, since: "v0.7",
	empties: crd.RefusedAndLists,
	kinds: templated(capi.BootstrapGroup, "TalosConfig", nil, rules.All(
		deprecated("conditions"), failures, initialization("ready", "dataSecretCreated"), statusRemoved("talosConfig"),
		rules.Inline("v1beta2Status", whyPreviewed))),
}
