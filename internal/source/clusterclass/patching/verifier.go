package patching

import (
	"cmp"
	"reflect"
	"slices"
	"sync"

	kjson "k8s.io/apimachinery/pkg/util/json"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/api/rules"
	"github.com/capi-migrate/capi-migrate/internal/lib/expr"
	"github.com/capi-migrate/capi-migrate/internal/object/verify"
)

// Problem is a finding about a class. Its path is in the class as it was before, with the new
// version's field names. An error means that the conversion must not be kept.
type Problem = verify.Problem

// Verifier holds a class before its conversion, and compares converted classes with it. It is not safe
// for concurrent use.
type Verifier struct {
	*Class
	original *original
	clusters []*clusterv1.Cluster
	// unreadable has an error for each Cluster of the class that could not be decoded.
	unreadable []error
	// clusterScenarios is by the path of the reference.
	clusterScenarios map[string][]*scenario
	// runs holds those of every comparison so far.
	runs []*run
}

// original is the part of a [Verifier] that does not depend on Clusters, and that equal classes share.
// Each exported method of the Verifier holds its lock.
type original struct {
	mu sync.Mutex
	*Class
	schemas  *schemas
	cache    *Cache
	programs map[source]*program
	// refs is by path.
	refs map[string]*refScenarios
	// converted holds the operations of converted classes.
	converted map[digest]*script
}

func newOriginal(class *Class, cache *Cache) *original {
	return &original{
		Class: class, schemas: newSchemas(class), cache: cache,
		programs: map[source]*program{}, refs: map[string]*refScenarios{}, converted: map[digest]*script{},
	}
}

// NewVerifier takes a class at either version, and objects, of which its Clusters count.
func NewVerifier(migrations *rules.Set, class capi.Object, objects []capi.Object, cache *Cache) *Verifier {
	t := &Verifier{Class: Read(migrations, class), clusterScenarios: map[string][]*scenario{}}
	t.original = cache.original(t.Class)
	for _, o := range objects {
		if !uses(o, t.Class) {
			continue
		}
		if cluster, err := readCluster(migrations, o); err != nil {
			t.unreadable = append(t.unreadable, err)
		} else {
			t.clusters = append(t.clusters, cluster)
		}
	}
	return t
}

func (t *original) program(s source) *program {
	if t.programs[s] == nil {
		t.programs[s] = newProgram(s, t.cache)
	}
	return t.programs[s]
}

func (p *Patch) source() source {
	return source{template: cmp.Or(p.EnabledIf, expr.Always), isCondition: true}
}

func (o *Operation) source() source { return source{template: o.Template, variable: o.Variable} }

func (o *Operation) isComputed() bool { return o.Op != Remove && o.source() != source{} }

// refScenarios holds the scenarios for one reference of the old class, but for those of Clusters.
type refScenarios struct {
	*original
	ref        TemplateRef
	operations []*Operation
	before     *script
	// builtin is the schema of the built-in variable.
	builtin  capi.Object
	defaults *scenario
	// scenarios holds the sampled ones.
	scenarios []*scenario
	// fallbacks are the bases to try where the old class fails with its defaults.
	fallbacks []*base
	// exhausted holds the names of the fields of which every possible value is tried.
	exhausted map[string]bool
	// stopped is why the reference cannot be verified at all, or nil.
	stopped *Problem
}

func (t *original) forRef(ref TemplateRef) *refScenarios {
	key := ref.Path.String()
	if t.refs[key] == nil {
		p := &refScenarios{original: t, ref: ref, operations: t.Operations(ref)}
		p.before = t.newScript(p.operations)
		p.exhausted = map[string]bool{"class": true} // A reference belongs to one worker class.
		if err := p.findDefaults(); err != nil {
			p.stopped = unknownVariables(ref, err)
		} else {
			p.search()
		}
		t.refs[key] = p
	}
	return t.refs[key]
}

func unknownVariables(ref TemplateRef, err error) *Problem {
	return new(notVerified(ref.Path, "the variables cannot be worked out: %v", err))
}

// findDefaults gives a required variable that has no default a made-up value.
func (p *refScenarios) findDefaults() error {
	sampled, err := p.variablesOf(sampleCluster(p.Class, p.ref), p.ref)
	if err != nil {
		return err
	}
	defaults := sampled[0]
	var builtin any
	if err := kjson.Unmarshal([]byte(defaults[builtinName]), &builtin); err != nil {
		return err
	}
	p.builtin = builtinSchema(builtinName, builtin)
	for name, schema := range p.schemas.byName {
		value := ""
		if p.schemas.required[name] && schema["default"] == nil {
			value = toJSON(valueMaker{schemas: p.schemas}.value(name, schema))
		}
		defaults[name] = p.schemas.defaulted(name, value)
	}
	p.defaults = (&base{name: defaultsName, values: defaults, real: true}).scenario()
	return nil
}

// scenariosOfClusters returns one for each use of a reference in a Cluster, or why it cannot be verified.
func (t *Verifier) scenariosOfClusters(p *refScenarios) ([]*scenario, *Problem) {
	key := p.ref.Path.String()
	scenarios := t.clusterScenarios[key]
	if scenarios != nil || p.stopped != nil {
		return scenarios, p.stopped
	}
	for _, cluster := range t.clusters {
		uses, err := p.variablesOf(cluster, p.ref)
		if err != nil {
			return nil, unknownVariables(p.ref, err)
		}
		for _, values := range uses {
			b := &base{name: "the variables of Cluster " + cluster.Name, real: true, ofCluster: true}
			b.values = merged(p.defaults.base.values, values)
			scenarios = append(scenarios, b.scenario())
		}
	}
	t.clusterScenarios[key] = scenarios
	return scenarios, nil
}

// schemaOf returns nil for a name that is no variable's.
func (p *refScenarios) schemaOf(name string) capi.Object {
	if name == builtinName {
		return p.builtin
	}
	return p.schemas.byName[name]
}

// Unverifiable returns the error that keeps any conversion of a reference from being verified, such as a
// template that does not finish, or nil.
func (t *Verifier) Unverifiable(ref TemplateRef) []Problem {
	if len(t.Operations(ref)) == 0 {
		return nil
	}
	t.original.mu.Lock()
	defer t.original.mu.Unlock()
	if _, stopped := t.scenariosOfClusters(t.original.forRef(ref)); stopped != nil {
		return []Problem{*stopped}
	}
	return nil
}

// Check compares what the two classes make of one reference's template, which is given at either
// version, as it was and as it is now. Where the template is not known both are nil.
func (t *Verifier) Check(ref TemplateRef, converted *Class, oldTemplate, newTemplate capi.Object) []Problem {
	now := converted.RefAt(ref.Path)
	if now.Path == nil {
		return []Problem{notVerified(ref.Path, "the reference to %s %s is gone", ref.Kind, ref.Name)}
	}
	before, after := t.Operations(ref), converted.Operations(now)
	if ref.Migration == nil || now.APIVersion == ref.APIVersion {
		if !slices.EqualFunc(before, after, sameOperation) {
			return []Problem{notVerified(ref.Path, "%s %s keeps its version, but its patches change",
				ref.Kind, ref.Name)}
		}
		return nil
	}
	if len(before)+len(after) == 0 {
		return nil
	}
	t.original.mu.Lock()
	defer t.original.mu.Unlock()
	p := t.original.forRef(ref)
	ofClusters, stopped := t.scenariosOfClusters(p)
	if stopped != nil {
		return []Problem{*stopped}
	}
	c := t.newComparison(p, ref, after, ofClusters)
	if err := c.readTemplates(oldTemplate, newTemplate); err != nil {
		return []Problem{notVerified(ref.Path, "%s %s cannot be read: %v", ref.Kind, ref.Name, err)}
	}
	if oldTemplate == nil && len(before) > 0 {
		return append([]Problem{templateUnseen(ref)}, c.compareAll()...)
	}
	return c.compareAll()
}

func sameOperation(a, b *Operation) bool {
	return a.Op == b.Op && a.Pointer == b.Pointer && a.source() == b.source() &&
		a.Definition.Patch.EnabledIf == b.Definition.Patch.EnabledIf && reflect.DeepEqual(a.Value, b.Value)
}
