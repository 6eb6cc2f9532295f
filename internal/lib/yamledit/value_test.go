package yamledit

import (
	"encoding/json"
	"reflect"
	"testing"

	"sigs.k8s.io/yaml"
)

// FuzzDecode compares the values that the verifier sees with those that kubectl's library reads.
func FuzzDecode(f *testing.F) {
	for _, value := range []string{
		"yes", "No", "off", "~", "0o17", "017", "0x1f", "1_000", "1e3", "1.10", "+1", "2027-04-01", "'yes'", "!!str 4",
		"[y, n]", "{on: 1}", "&a {b: 1}\nc: {<<: *a, d: 2}", "|+\n  text\n\n", "!!binary YQ==", "0b11", "-0", "12:30",
	} {
		f.Add(value)
	}
	f.Fuzz(func(t *testing.T, value string) {
		text := "a: " + value + "\n"
		var want, got any
		root, err := Read(text)
		if err != nil || root == nil || yaml.Unmarshal([]byte(text), &want) != nil {
			return
		}
		decoded, err := Decode(root)
		if err != nil {
			return
		}
		data, err := json.Marshal(decoded)
		if err == nil {
			err = json.Unmarshal(data, &got)
		}
		if err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%q is %#v, but kubectl reads %#v: %v", text, got, want, err)
		}
	})
}
