package patching

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/capi-migrate/capi-migrate/internal/capi"
	"github.com/capi-migrate/capi-migrate/internal/clusterclass/expr"
	"github.com/capi-migrate/capi-migrate/internal/gotemplate"
	"github.com/capi-migrate/capi-migrate/internal/rules"
)

const (
	// madeUp is part of every string that stands in for a user's.
	madeUp         = "sample-"
	madeUpDuration = "7m"
	madeUpNumber   = int64(3)
	// mixtures is how many random combinations of variables are tried, and spares how many more are
	// searched for other combinations of patches.
	mixtures     = 16
	spares       = 200
	usualVersion = "v1.33.1"
	defaultsName = "the default variables"
)

// scenario is one way to fill in a class's variables.
type scenario struct {
	name   string
	values capi.Object
	// version is that of Kubernetes, if not the usual one.
	version string
	// mixed lists the variables of a random combination, which otherwise has the defaults.
	mixed []string
	// real is set for the values that the class or a Cluster gives.
	real bool
	// partial is set where an object has some of its optional fields only.
	partial bool
	// spare is set on one that only counts if it enables other patches than every one before.
	spare bool
	// forced lists the conditions that are not worked out.
	forced []force
	// standIns are the values of operations that fail on made-up variables, by [Operation.key].
	standIns map[string]json.RawMessage
}

// scenarios begins with the simplest, so that a difference is reported under the fewest variables.
func (c *Class) scenarios(slot Slot, clusters []capi.Object) []scenario {
	var actions []*gotemplate.Action
	read := ""
	for _, op := range c.Operations(slot) {
		actions = slices.Concat(actions, expr.Actions(op.Definition.Patch.EnabledIf), expr.Actions(op.Template))
		read += " " + op.Variable
	}
	for _, a := range actions {
		read += " " + a.Body
	}
	defaults, options := capi.Object{}, map[string][]any{}
	for _, v := range c.Children("spec", "variables") {
		name, schema := v.Text("name"), v.Child("schema", "openAPIV3Schema")
		if value := plain.value(name, schema, v["required"] == true); value != nil {
			defaults[name] = value
		}
		if strings.Contains(read, name) {
			options[name] = optionsFor(name, schema, actions)
		}
	}
	names := slices.Sorted(maps.Keys(options))
	all := []scenario{{name: defaultsName, values: defaults, real: true}}
	for _, name := range names {
		for _, option := range options[name] {
			all = append(all, scenario{name: nameFor([]string{name}), values: with(defaults, name, option)})
		}
	}
	all = append(all, c.partialScenarios(names, options, defaults, read)...)
	all = append(all, c.clusterScenarios(slot, clusters, defaults)...)
	versions := versionsFor(actions)
	for _, version := range versions {
		all = append(all, scenario{name: "Kubernetes " + version, values: defaults, version: version})
	}
	random := rand.New(rand.NewPCG(1, 2))
	for round := range len(fullFlavours) + mixtures + spares {
		s := scenario{values: defaults, spare: round >= len(fullFlavours)+mixtures}
		for _, name := range names {
			choice := round
			if round >= len(fullFlavours) {
				// Every other one leaves half of the variables alone.
				choice = random.IntN((1 + round%2) * len(options[name]))
			}
			if choice < len(options[name]) {
				s.values, s.mixed = with(s.values, name, options[name][choice]), append(s.mixed, name)
			}
		}
		if len(versions) > 0 {
			s.version = versions[random.IntN(len(versions))]
		}
		if s.name = nameFor(s.mixed); len(s.mixed) > 0 {
			all = append(all, s)
		}
	}
	return all
}

// partialScenarios set every variable, with an object's optional fields left out or set one at a time.
func (c *Class) partialScenarios(names []string, options map[string][]any, defaults capi.Object, read string) []scenario {
	full := defaults
	for _, name := range names {
		full = with(full, name, options[name][0])
	}
	var all []scenario
	for _, name := range names {
		whole, _ := full[name].(map[string]any)
		least, _ := options[name][len(fullFlavours)].(map[string]any)
		for _, key := range slices.Sorted(maps.Keys(whole)) {
			if least == nil || least[key] != nil || !strings.Contains(read, "."+key) {
				continue
			}
			rest := maps.Clone(whole)
			delete(rest, key)
			all = append(all,
				scenario{name: "every variable set but for " + name + "." + key, values: with(full, name, rest), partial: true},
				scenario{name: "every variable set, and of " + name + " only " + key, values: with(full, name, map[string]any(with(least, key, whole[key]))), partial: true})
		}
	}
	return all
}

func nameFor(set []string) string {
	if len(set) == 1 {
		return "the variable " + set[0] + " set"
	}
	return "the variables " + strings.Join(set, ", ") + " set"
}

// without returns a random combination with one variable as it is in another scenario.
func (s scenario) without(name string, defaults capi.Object) scenario {
	s.mixed = slices.DeleteFunc(slices.Clone(s.mixed), func(other string) bool { return other == name })
	s.name, s.values = nameFor(s.mixed), with(s.values, name, defaults[name])
	if defaults[name] == nil {
		delete(s.values, name)
	}
	return s
}

func with(values capi.Object, name string, value any) capi.Object {
	values = maps.Clone(values)
	values[name] = value
	return values
}

// optionsFor returns a value of each full flavour, then those that the patches may tell apart.
func optionsFor(name string, schema capi.Object, actions []*gotemplate.Action) []any {
	var options []any
	for _, f := range fullFlavours {
		options = append(options, f.value(name, schema, true))
	}
	options = append(options, plain.value(name, schema, true))
	if enum, ok := schema["enum"].([]any); ok {
		return append(options, enum...)
	}
	if example := schema["example"]; example != nil && isOfType(example, schema) {
		options = append(options, withDefaults(example, schema))
	}
	var constants []string
	for _, a := range actions {
		if strings.Contains(a.Body, name) && (a.Keyword != "" || strings.HasPrefix(a.Body, "eq ")) {
			constants = append(constants, expr.Strings(a)...)
		}
	}
	if slices.ContainsFunc(actions, func(a *gotemplate.Action) bool {
		return strings.Contains(a.Body, "semver") && strings.Contains(a.Body, "."+name)
	}) {
		constants = append(constants, versionsFor(actions)...)
	}
	slices.Sort(constants)
	for _, constant := range slices.Compact(constants) {
		options = append(options, flavour{optional: true, flag: true, text: constant}.value(name, schema, true))
	}
	return options
}

func isOfType(value any, schema capi.Object) bool {
	switch value.(type) {
	case string:
		return schema.Text("type") == "string"
	case []any:
		return schema.Text("type") == "array"
	case map[string]any:
		return schema.Text("type") == "object"
	}
	return false
}

// versionsFor returns versions on both sides of each that a patch compares with.
func versionsFor(actions []*gotemplate.Action) []string {
	var versions []string
	for _, a := range actions {
		for _, limit := range versionLimit.FindAllString(a.Body, -1) {
			if strings.Contains(a.Body, "semver") {
				versions = append(versions, "v1.0.0", "v"+limit+".0", "v1.999.0")
			}
		}
	}
	slices.Sort(versions)
	return slices.Compact(versions)
}

func (c *Class) clusterScenarios(slot Slot, clusters []capi.Object, defaults capi.Object) []scenario {
	var all []scenario
	seen := map[string]bool{}
	for _, cluster := range clusters {
		topology := cluster.Child("spec", "topology")
		if current, old := rules.ClassNamePaths(); cmp.Or(cluster.Text(current...), cluster.Text(old...)) != c.Name() {
			continue
		}
		holders := []capi.Object{topology.Child(slot.Holder)}
		if slot.Worker != "" {
			holders = topology.Children("workers", workersKey(slot.Holder))
		}
		for _, holder := range holders {
			s := scenario{name: "the variables of Cluster " + cluster.Name(), values: defaults, real: true}
			if version := topology.Text("version"); versionLimit.MatchString(version) {
				s.version = version
			}
			for _, v := range slices.Concat(topology.Children("variables"), holder.Children("variables", "overrides")) {
				s.values = with(s.values, v.Text("name"), withDefaults(v["value"], c.Schema([]string{v.Text("name")})))
			}
			if key := fmt.Sprint(s.values, s.version); holder.Text("class") == slot.Worker && !seen[key] {
				all, seen[key] = append(all, s), true
			}
		}
	}
	return all
}

const builtins = `{
"cluster": {"name": "sample-cluster", "namespace": "sample-namespace", "uid": "sample-uid", "metadata": {"labels": {}, "annotations": {}},
  "topology": {"version": %[1]q, "class": "sample-class", "classNamespace": "sample-namespace", "classRef": {"name": "sample-class", "namespace": "sample-namespace"}},
  "network": {"serviceDomain": "cluster.local", "services": ["10.96.0.0/12"], "pods": ["192.168.0.0/16"]}},
"holder": {"version": %[1]q, "name": "sample-name", "replicas": 3, "topologyName": "sample-topology", "metadata": {"labels": {}, "annotations": {}},
  "machineTemplate": {"infrastructureRef": {"name": "sample-machines"}}, "infrastructureRef": {"name": "sample-machines"},
  "bootstrap": {"configRef": {"name": "sample-config"}}}}`

// variables returns all that a slot's patches can read.
func (s scenario) variables(slot Slot) capi.Object {
	var builtin capi.Object
	if err := json.Unmarshal(fmt.Appendf(nil, builtins, cmp.Or(s.version, usualVersion)), &builtin); err != nil {
		return s.values
	}
	if holder := builtin.Child("holder"); slot.Holder != InfrastructureCluster {
		holder["class"], builtin[strings.TrimSuffix(slot.Holder, "Class")] = slot.Worker, map[string]any(holder)
	}
	delete(builtin, "holder")
	return with(s.values, "builtin", map[string]any(builtin))
}
