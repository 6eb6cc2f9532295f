package helm

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"
	"text/template/parse"

	"github.com/capi-migrate/capi-migrate/internal/lib/gotemplate"
	"github.com/capi-migrate/capi-migrate/internal/source/helm/render"
	"github.com/capi-migrate/capi-migrate/internal/source/helm/source"
	"github.com/capi-migrate/capi-migrate/internal/source/helm/variant"
)

// Values is a values file to prove charts with, or several that are laid over one another.
type Values struct {
	name    string
	content render.Values
	origin  origin
}

// origin is where values come from.
type origin int

const (
	fromChart origin = iota
	fromUser
	// aimed values were made up to reach branches, and varied ones to try empty and filled values.
	aimed
	varied
)

func (v Values) isMadeUp() bool { return v.origin >= aimed }

// ReadValues reads the values files that the user named. An argument that names no file may name several,
// with commas between them.
func ReadValues(arguments []string) ([]Values, error) {
	var all []Values
	for _, argument := range arguments {
		values := Values{name: argument, content: render.Values{}, origin: fromUser}
		paths := []string{argument}
		if _, err := os.Stat(argument); err != nil {
			paths = strings.Split(argument, ",")
		}
		for _, path := range paths {
			data, err := os.ReadFile(path)
			if err != nil {
				return nil, err
			}
			content, err := render.ReadValues(string(data))
			if err != nil {
				return nil, fmt.Errorf("%s: %w", path, err)
			}
			values.content = values.content.With(content)
		}
		all = append(all, values)
	}
	return all, nil
}

// atHand returns the trials whose values were not made up.
func (c *chart) atHand() []*trial {
	return slices.DeleteFunc(slices.Clone(c.trials), (*trial).isMadeUp)
}

// makeUpValues adds trials with values that package variant derives from the trial that reaches most.
func (c *chart) makeUpValues(ctx context.Context) {
	reads := c.reads()
	if reads == nil {
		return
	}
	start := slices.MaxFunc(c.trials, func(a, b *trial) int { return len(a.reached) - len(b.reached) })
	search := variant.Search{Reads: reads, Defaults: c.loaded.Defaults(), Schema: c.files[schemaFile]}
	omitted := c.bystanders()
	for name, parsed := range c.parsed {
		if _, isOmitted := omitted[name]; !isOmitted {
			search.Size += len(parsed.Text)
		}
	}
	seen, broken := map[[sha256.Size]byte]bool{}, c.countBroken(start)
	for _, t := range c.trials {
		seen[c.fingerprint(t)] = true
	}
	var worked *trial
	search.Try = func(v variant.Variant) bool {
		t := &trial{Values: Values{v.Name, v.Values, varied}, omitted: omitted}
		if v.IsAimed {
			t.origin = aimed
		}
		t.before, t.reached, t.err = c.render(ctx, t, nil)
		if t.after = t.before; t.err != nil || c.countBroken(t) > broken {
			return false
		}
		worked = t
		return true
	}
	search.Keep = func(variant.Variant) {
		if key := c.fingerprint(worked); !seen[key] {
			c.trials, seen[key] = append(c.trials, worked), true
		}
	}
	openers := c.openers()
	search.Ran = func(b variant.Branch) bool {
		branch, isKnown := openers[b]
		return !isKnown || slices.ContainsFunc(c.trials, func(t *trial) bool { return t.reached[branch] })
	}
	search.Run(start.name, start.content)
}

// bystanders returns an empty text for each template that made-up values need not render: it writes only objects
// of other kinds, and no other template uses it. A template without objects may be checking the values.
func (c *chart) bystanders() map[string]string {
	index, omitted := c.indexUses(), map[string]string{}
	mayMatter := func(d *source.Document) bool {
		return isComputed(d.Kind) || c.mayBeOld(d) || d.Migration != nil || isClass(d)
	}
	if slices.ContainsFunc(c.documents[""], func(o *chartObject) bool { return mayMatter(o.document) }) {
		return nil // Any template may include it.
	}
	for _, t := range c.templates {
		isUsed := len(index["/"+path.Base(t.name)]) > 0 || len(t.parsed.Trees) > 1
		if t.isSilent && !isUsed && len(t.parsed.Documents) > 0 && !slices.ContainsFunc(t.parsed.Documents, mayMatter) {
			omitted[t.name] = ""
		}
	}
	return omitted
}

// reads returns what the templates of objects that may be old read of the values, or nil if there are none.
func (c *chart) reads() *variant.Reads {
	matters := func(d *source.Document) bool { return d.Migration != nil || c.mayBeOld(d) || isClass(d) }
	shapes, files, isNamed := map[*parse.PipeNode]variant.Field{}, map[*templateFile]bool{}, false
	for _, t := range c.templates {
		for _, d := range t.parsed.Documents {
			if matters(d) {
				files[t], isNamed = true, isNamed || d.Define != ""
			}
			printed, around := d.Shapes()
			for action, shape := range printed {
				shapes[action.Pipe] = variant.Field{Shape: shape, Around: around[action]}
			}
		}
	}
	if len(files) == 0 {
		return nil
	}
	reads := variant.Read(c.named, shapes)
	for _, t := range c.templates {
		if tree := t.parsed.Trees[""]; tree != nil && (files[t] || isNamed) && path.Base(t.name)[0] != '_' {
			reads.Add(tree, c.valuesPath(t.owner))
		}
	}
	return reads
}

// valuesPath returns where the values of the subchart in a folder lie among those of the chart.
func (c *chart) valuesPath(owner string) []string {
	if owner == "" {
		return nil
	}
	parent := subchartFolder.FindString(strings.TrimSuffix(owner, "/"))
	return append(c.valuesPath(parent), c.chartName(owner))
}

// openers finds the action that opens each branch of the templates.
func (c *chart) openers() map[variant.Branch]render.Branch {
	openers := map[variant.Branch]render.Branch{}
	for _, t := range c.templates {
		var open []*parse.PipeNode
		for _, a := range t.parsed.Actions {
			switch here := (render.Branch{File: t.name, Offset: a.Start}); {
			case a.Role == gotemplate.Open:
				open, openers[variant.Branch{Pipe: a.Pipe}] = append(open, a.Pipe), here
			case a.Role == gotemplate.Else && a.Pipe != nil:
				open[len(open)-1], openers[variant.Branch{Pipe: a.Pipe}] = a.Pipe, here
			case a.Role == gotemplate.Else:
				openers[variant.Branch{Pipe: open[len(open)-1], IsElse: true}] = here
			case a.Role == gotemplate.End:
				open = open[:len(open)-1]
			}
		}
	}
	return openers
}

// fingerprint is the same for trials that prove the same: the same branches ran and gave the same objects.
func (c *chart) fingerprint(t *trial) [sha256.Size]byte {
	var lines []string
	for branch := range t.reached {
		lines = append(lines, fmt.Sprint(branch))
	}
	slices.Sort(lines)
	for _, f := range t.before {
		if c.migrations.Mentions(f.Text) {
			lines = append(lines, f.Text)
		}
	}
	return sha256.Sum256([]byte(strings.Join(lines, "\x00")))
}

// countBroken counts the old objects in a trial's output that the old version cannot even decode.
func (c *chart) countBroken(t *trial) (count int) {
	for _, f := range t.before {
		for i, old := range f.objects {
			m := c.migrations.For(old.APIVersion(), old.Kind())
			if m == nil {
				continue
			}
			if broken, _ := c.broken.Get(f.texts[i], func() (bool, error) { return isBroken(m, old), nil }); broken {
				count++
			}
		}
	}
	return count
}
