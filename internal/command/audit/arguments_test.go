package audit_test

import (
	"fmt"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/command/audit"
)

// testArguments compares the finding with the server: there is one exactly where the tool named
// flux then fails to change an argument's value.
func (s server) testArguments(t *testing.T) {
	// Each history is what happens before the audit, and after it.
	for name, history := range map[string][2]string{
		"alone":          {"flux@v1beta2", ""},
		"alone-old":      {"flux@v1beta1", ""},
		"shared":         {"flux@v1beta2 other@v1beta2", ""},
		"shared-old":     {"flux@v1beta1 other@v1beta1", "flux@v1beta2 other@v1beta2"},
		"old-controller": {"create flux@v1beta2", ""},
		"lost":           {"flux@v1beta2 forget", ""},
		"taken-back":     {"flux@v1beta2 forget flux@v1beta2", ""},
	} {
		template := func(version, value string) string {
			arguments := fmt.Sprintf(`[{name: max-pods, value: %q}]`, value)
			if version == capi.V1Beta1 {
				arguments = fmt.Sprintf(`{max-pods: %q}`, value)
			}
			return fmt.Sprintf(`
apiVersion: bootstrap.cluster.x-k8s.io/%s
kind: KubeadmConfigTemplate
metadata: {name: worker, namespace: %s}
spec: {template: {spec: {joinConfiguration: {nodeRegistration: {kubeletExtraArgs: %s}}}}}`, version, name, arguments)
		}
		play := func(steps string) {
			for step := range strings.FieldsSeq(steps) {
				object := &unstructured.Unstructured{}
				switch manager, version, _ := strings.Cut(step, "@"); step {
				case "create":
					s.MustApply(t, "test", "{apiVersion: v1, kind: Namespace, metadata: {name: "+name+"}}")
					must(t, yaml.Unmarshal([]byte(template(capi.V1Beta1, "100")), object))
					must(t, s.Client.Create(t.Context(), object))
				case "forget":
					const onlyTheName = `[{"op": "replace", "path": "/metadata/managedFields/0/fieldsV1", "value": {"f:metadata": {"f:name": {}}}}]`
					must(t, yaml.Unmarshal([]byte(template(capi.V1Beta2, "100")), object))
					must(t, s.Client.Patch(t.Context(), object, client.RawPatch(types.JSONPatchType, []byte(onlyTheName))))
				default:
					s.MustApply(t, manager, template(version, "100"))
				}
			}
		}
		play(history[0])
		findings := s.audit(t, audit.Options{Namespace: name, SkipDryRun: true}).of("argument-ownership")
		play(history[1])
		_, err := s.Apply(t, "flux", template(capi.V1Beta2, "200"))
		if refused := err != nil && strings.Contains(err.Error(), "must be unique"); refused != (len(findings) > 0) || err != nil && !refused {
			t.Errorf("%s: the audit found %v, and the apply gave %v", name, findings, err)
		}
	}
}
