package manifest

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/internal/api/rules"
	"github.com/capi-migrate/capi-migrate/internal/lib/placeholder"
	"github.com/capi-migrate/capi-migrate/internal/object/rewrite"
	"github.com/capi-migrate/capi-migrate/report"
)

// A splice is a variable alone on a line, which adds YAML to the document.

// keepSpliceParents protects a key that looks empty only because a variable supplies its value.
func (a *attempt) keepSpliceParents(opts *rewrite.Options) {
	if len(a.splices) == 0 {
		return
	}
	keep := opts.Keep
	opts.Keep = func(key, value *yaml.Node) bool {
		isBelowKey := func(s placeholder.Splice) bool { return len(s.Under) > 0 && s.Under[0].Line == key.Line }
		if value.Value == "" && value.Style == 0 && slices.ContainsFunc(a.splices, isBelowKey) {
			return true
		}
		return keep != nil && keep(key, value)
	}
}

// checkSplices makes sure that the lines which a variable adds still have the same parents.
func (a *attempt) checkSplices(masked string) {
	if len(a.splices) == 0 {
		return
	}
	first, fields := a.objects[a.changed[0]], "the new version's fields"
	if first.Migration != nil {
		fields = first.Migration.To + " fields"
	}
	after := placeholder.Splices(masked)
	for i, splice := range a.splices {
		finding := catalog.SplicedText.Findingf(
			"%s adds YAML that is not in this file, and was not converted", splice.Expression)
		finding.Fix = "Make sure that whoever sets it uses " + fields + "."
		finding.Line, finding.Column = splice.Line, splice.Indent+1
		if i < len(after) && a.hasSameParents(splice, after[i]) {
			a.Findings = append(a.Findings, a.Place(finding, first.Object, nil))
			continue
		}
		finding.Severity, finding.Message = report.Error, splice.Expression+" adds YAML to fields that change"
		finding.Fix = "Take the line out, convert, and put it back with a variable that holds " + fields + "."
		a.refuseChanged(a.Place(finding, report.Object{}, nil))
		return
	}
}

func (a *attempt) hasSameParents(before, after placeholder.Splice) bool {
	return before.Expression == after.Expression && before.Indent == after.Indent &&
		slices.EqualFunc(before.Under, after.Under, func(x, y placeholder.OpenLine) bool {
			return x.Indent == y.Indent && x.Key == y.Key && !a.becomesList(strings.TrimLeft(x.Key, "- "))
		})
}

func (a *attempt) becomesList(key string) bool {
	return slices.ContainsFunc(a.objects, func(o Object) bool {
		return o.Migration != nil && slices.ContainsFunc(o.Migration.Rules, func(r *rules.Rule) bool {
			return r.Change.MakesList && r.From.Last() == key
		})
	})
}
