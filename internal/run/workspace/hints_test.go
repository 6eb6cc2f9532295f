package workspace

import "testing"

func TestHintSet(t *testing.T) {
	set := newHintSet([]string{"capi", "kubectl"})
	for text, want := range map[string]bool{
		"": false, "cap": false, "capi": true, "a capi": true, "kubect": false, "kube kubectl": true, "Kubectl": false,
	} {
		if set.mayBeIn([]byte(text)) != want {
			t.Errorf("%q does not give %v", text, want)
		}
	}
}
