package fleet

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
)

// The values of a condition's status.
const (
	True    = "True"
	False   = "False"
	Unknown = "Unknown"
)

// Status is an object's status, the same at whichever version it was read.
type Status struct {
	// Conditions are the v1beta2 conditions, or whichever a provider's object has. Legacy are the v1beta1 ones.
	Conditions, Legacy Conditions
	// ObservedGeneration is 0 where the controller does not set it.
	ObservedGeneration int64
	// Failure is the failureReason and failureMessage.
	Failure  string
	HasNode  bool
	Replicas Replicas
}

// Condition is one condition as it was written, well formed or not.
type Condition struct {
	Type, Status, Reason, Message string
	Since                         time.Time
	ObservedGeneration            int64
}

// Conditions is a list of conditions.
type Conditions []Condition

// Get returns the condition of that type, or the zero value.
func (cs Conditions) Get(conditionType string) Condition {
	if i := slices.IndexFunc(cs, func(c Condition) bool { return c.Type == conditionType }); i >= 0 {
		return cs[i]
	}
	return Condition{}
}

// Has reports whether there is a condition of that type.
func (cs Conditions) Has(conditionType string) bool { return cs.Get(conditionType).Type != "" }

// Replicas counts Machines. Desired is intent and the others are status; each is nil where it is not reported.
type Replicas struct {
	Desired  *int64 `json:"desired,omitempty"`
	Current  *int64 `json:"current,omitempty"`
	Ready    *int64 `json:"ready,omitempty"`
	UpToDate *int64 `json:"upToDate,omitempty"`
}

func statusOf(raw capi.Object, kind schema.GroupKind) Status {
	status := raw.Child("status")
	// Each version keeps its own fields at the top, and the other's under status.v1beta2 or status.deprecated.
	current, legacy := status, status.Child("deprecated", capi.V1Beta1)
	if IsOwn(kind) && VersionOf(raw.APIVersion()) != capi.V1Beta2 || status[capi.V1Beta2] != nil {
		current, legacy = status.Child(capi.V1Beta2), status
	}
	s := Status{
		Conditions: conditionsOf(current), Legacy: conditionsOf(legacy),
		ObservedGeneration: integer(status, "observedGeneration"),
		HasNode:            status.Text("nodeRef", "name") != "",
		// A provider on the v1beta1 contract has its failure at the top.
		Failure: cmp.Or(failureOf(legacy), failureOf(status)),
	}
	if kind == ClusterKind {
		parts := []capi.Object{current.Child("controlPlane"), current.Child("workers")}
		s.Replicas = Replicas{sum("desiredReplicas", parts...), sum("replicas", parts...),
			sum("readyReplicas", parts...), sum("upToDateReplicas", parts...)}
	} else {
		s.Replicas = Replicas{sum("replicas", raw.Child("spec")), sum("replicas", status),
			sum("readyReplicas", current), sum("upToDateReplicas", current)}
	}
	return s
}

func failureOf(status capi.Object) string {
	return strings.Trim(status.Text("failureReason")+": "+status.Text("failureMessage"), ": ")
}

func conditionsOf(status capi.Object) Conditions {
	var conditions Conditions
	for _, c := range status.Children("conditions") {
		conditions = append(conditions, Condition{
			Type: text(c["type"]), Status: text(c["status"]), Reason: text(c["reason"]), Message: text(c["message"]),
			Since: timestamp(c, "lastTransitionTime"), ObservedGeneration: integer(c, "observedGeneration"),
		})
	}
	return conditions
}

func sum(field string, parts ...capi.Object) *int64 {
	var total *int64
	for _, part := range parts {
		if n, ok := part[field].(int64); ok {
			if total != nil {
				n += *total
			}
			total = &n
		}
	}
	return total
}
