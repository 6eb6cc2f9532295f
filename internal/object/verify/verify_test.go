package verify_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/api/providers"
	"github.com/capi-migrate/capi-migrate/internal/lib/placeholder"
	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
	"github.com/capi-migrate/capi-migrate/internal/object/verify"
)

func config(t *testing.T, version, spec string) verify.Document {
	t.Helper()
	text := "{apiVersion: bootstrap.cluster.x-k8s.io/" + version + ", kind: KubeadmConfig, metadata: {name: a}, spec: {" + spec + "}}"
	text = placeholder.MaskVariables(text)
	root, err := yamledit.Read(text)
	if err != nil {
		t.Fatal(err)
	}
	return verify.Document{Text: text, Root: root}
}

func TestProofCatchesWhatHandMigrationsGetWrong(t *testing.T) {
	args := func(list string) string {
		return "joinConfiguration: {nodeRegistration: {kubeletExtraArgs: " + list + "}}"
	}
	const node = "joinConfiguration: {nodeRegistration: {name: ${A}}}"
	const gates = "clusterConfiguration: {imageRepository: r, featureGates: ${A}}"
	const a, b = "{name: a, value: x}", "{name: b, value: z}"
	for name, c := range map[string]struct{ old, converted, want string }{
		"right":                                {args("{b: z, a: x}"), args("[" + a + "," + b + "]"), ""},
		"a lost argument":                      {args("{b: z, a: x}"), args("[" + a + "]"), "not-proved"},
		"another order":                        {args("{b: z, a: x}"), args("[" + b + "," + a + "]"), "not-proved"},
		"a map that stayed":                    {args("{a: x}"), args("{a: x}"), "invalid-result"},
		"a field that stayed":                  {"useExperimentalRetryJoin: true, verbosity: 1", "useExperimentalRetryJoin: true, verbosity: 1", "not-proved"},
		"an empty list":                        {"files: [], verbosity: 1", "files: [], verbosity: 1", "invalid-result"},
		"a false that rolls":                   {"files: [{path: a, append: false}]", "files: [{path: a, append: false}]", "not-proved"},
		"a lost empty taints":                  {"verbosity: 1, joinConfiguration: {nodeRegistration: {taints: []}}", "verbosity: 1", "not-proved"},
		"a variable made const":                {"verbosity: ${V:=2}", "verbosity: 2", "not-proved"},
		"a variable kept":                      {"verbosity: ${V:=2}", "verbosity: ${V:=2}", ""},
		"an inherited violation":               {"files: [{content: a}]", "files: [{content: a}]", "invalid-original"},
		"an inherited typo":                    {"verbosity: 1, verbose: 1", "verbosity: 1, verbose: 1", "unknown-field"},
		"an empty list that is stored":         {"users: [{name: a, sshAuthorizedKeys: []}]", "users: [{name: a, sshAuthorizedKeys: []}]", "not-proved"},
		"an empty map that is stored":          {"clusterConfiguration: {imageRepository: r, featureGates: {}}", "clusterConfiguration: {imageRepository: r, featureGates: {}}", "not-proved"},
		"a null argument made empty":           {args("{a: x, b: null}"), args("[" + a + ", {name: b, value: ''}]"), "not-proved"},
		"quotes round a variable's own":        {args(`{a: ${A:="1"}}`), args(`[{name: a, value: '${A:="1"}'}]`), "not-proved"},
		"a variable that may be empty":         {"verbosity: 1, preKubeadmCommands: [${A}]", "verbosity: 1, preKubeadmCommands: [${A}]", "variable-not-empty"},
		"a variable that may be false":         {"files: [{path: a, append: ${A}}]", "files: [{path: a, append: ${A}}]", "variable-not-empty"},
		"a default that is empty":              {"users: [{name: a, sshAuthorizedKeys: ${A:=[]}}]", "users: [{name: a, sshAuthorizedKeys: ${A:=[]}}]", "variable-not-empty"},
		"an empty default, and more":           {"users: [{name: a, sshAuthorizedKeys: ${A:=[]}}], verbosity: 1", "users: [{name: a, sshAuthorizedKeys: ${A:=[]}}]", "variable-not-empty not-proved"},
		"a Node's name":                        {node, node, "variable-not-empty"},
		"two variables as one value":           {args("{a: ${A}${B}}"), args("[{name: a, value: ${A}${B}}]"), "variable-not-empty"},
		"items that default to none":           {"users: [{name: a, sshAuthorizedKeys: [${A:=}]}]", "users: [{name: a, sshAuthorizedKeys: [${A:=}]}]", "variable-not-empty"},
		"a variable that is a map of booleans": {gates, gates, "variable-not-empty"},
		"a variable that is a name":            {`users: [{name: "${A}"}]`, `users: [{name: "${A}"}]`, ""},
		"a variable with a default":            {`verbosity: 1, format: "${A:=ignition}"`, `verbosity: 1, format: "${A:=ignition}"`, ""},
		"a backported field":                   {"clusterConfiguration: {encryptionAlgorithm: RSA-4096}", "clusterConfiguration: {encryptionAlgorithm: RSA-4096}", "depends-on-release"},
		"a wrong type, and more":               {"verbosity: high, format: ignition", "verbosity: high, format: cloud-config", "invalid-original not-proved"},
	} {
		t.Run(name, func(t *testing.T) {
			claim, err := verify.NewClaim(config(t, "v1beta1", c.old), []verify.Subject{{Migration: providers.Builtin().For(capi.BootstrapGroup+"/v1beta1", "KubeadmConfig")}})
			if err != nil {
				t.Fatal(err)
			}
			problems := claim.Check(config(t, "v1beta2", c.converted), verify.Options{})[0]
			var got []string
			for _, problem := range problems {
				got = append(got, problem.Rule)
			}
			if strings.Join(slices.Compact(got), " ") != c.want {
				t.Errorf("got %v, want %q", problems, c.want)
			}
		})
	}
}
