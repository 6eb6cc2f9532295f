package providers

import (
	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/api/crd"
)

// kamaji has no converter: from v0.20.0 its CRDs have only the new version, which has every old field.
var kamaji = provider{
	name: "Kamaji", from: capi.V1Alpha1, to: "v1alpha2", since: "v0.20", removedIn: "v0.20",
	empties: crd.Refused,
	kinds:   templated(capi.ControlPlaneGroup, "KamajiControlPlane", nil, nil),
}
