// Package krm converts kyaml nodes: for transform.Filter, and as a KRM function for kustomize and kpt.
package krm

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/fn/framework"
	"sigs.k8s.io/kustomize/kyaml/kio"
	"sigs.k8s.io/kustomize/kyaml/kio/kioutil"
	"sigs.k8s.io/kustomize/kyaml/yaml"
	kyaml "sigs.k8s.io/yaml"

	"github.com/capi-migrate/capi-migrate/internal/api/rules"
	"github.com/capi-migrate/capi-migrate/report"
)

// ErrNoResourceList is returned for input of any other kind.
var ErrNoResourceList = errors.New("the input is not a ResourceList")

// settings is the spec of a functionConfig, or its data if it is a ConfigMap.
type settings struct {
	Mode   string   `json:"mode"`
	Ignore ruleList `json:"ignore"`
	CRDs   pathList `json:"crds"`
}

// ruleList is a list of names or, since a ConfigMap holds only strings, a comma-separated string.
type ruleList []string

func (l *ruleList) UnmarshalJSON(data []byte) error {
	var names string
	if json.Unmarshal(data, &names) != nil {
		return json.Unmarshal(data, (*[]string)(l))
	}
	*l = strings.Fields(strings.ReplaceAll(names, ",", " "))
	return nil
}

// pathList is a list of paths, or a string with commas or line breaks between them.
type pathList []string

func (l *pathList) UnmarshalJSON(data []byte) error {
	var paths string
	if json.Unmarshal(data, &paths) != nil {
		return json.Unmarshal(data, (*[]string)(l))
	}
	for path := range strings.FieldsFuncSeq(paths, func(r rune) bool { return r == ',' || r == '\n' }) {
		*l = append(*l, strings.TrimSpace(path))
	}
	return nil
}

// Loader returns the migrations for the CRDs that a functionConfig names, which may be none.
type Loader func(crds []string) (*rules.Set, error)

// Run reads a ResourceList and writes it back converted, with the findings as its results.
func Run(load Loader, in io.Reader, out io.Writer) ([]report.Finding, error) {
	stream := &kio.ByteReadWriter{Reader: in, Writer: out, KeepReaderAnnotations: true, OmitReaderAnnotations: true}
	items, err := stream.Read()
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrNoResourceList, err)
	}
	if stream.WrappingKind != kio.ResourceListKind {
		return nil, ErrNoResourceList
	}
	if i := slices.IndexFunc(items, isNotAnObject); i >= 0 {
		return nil, fmt.Errorf("items[%d] is not an object", i)
	}
	s, err := readSettings(stream.FunctionConfig)
	if err != nil {
		return nil, fmt.Errorf("functionConfig: %w", err)
	}
	migrations, err := load(s.CRDs)
	if err != nil {
		return nil, err
	}
	converted, findings, err := Convert(migrations, items, Options{CheckOnly: s.Mode == "check", Ignore: s.Ignore})
	if err != nil {
		return nil, err
	}
	if err := clearIDs(items, converted); err != nil {
		return nil, err
	}
	if len(findings) > 0 {
		stream.Results, err = results(findings)
		if err != nil {
			return nil, err
		}
	}
	return findings, stream.Write(converted)
}

func isNotAnObject(item *yaml.RNode) bool {
	return !item.IsTaggedNull() && item.YNode().Kind != yaml.MappingNode
}

// clearIDs removes from each changed item the id by which kustomize and kpt pair it with the original.
// They would walk both to copy comments and field order, and fail where a map has become a list.
func clearIDs(items, converted []*yaml.RNode) error {
	for i, item := range converted {
		if item == items[i] {
			continue
		}
		//nolint:staticcheck // runners still set the legacy id, and fall back on it
		for _, id := range []string{kioutil.IdAnnotation, kioutil.LegacyIdAnnotation} {
			if err := item.PipeE(yaml.ClearAnnotation(id)); err != nil {
				return err
			}
		}
	}
	return nil
}

func readSettings(config *yaml.RNode) (settings, error) {
	for _, name := range []string{"mode", "ignore", "crds"} {
		if config.Field(name) != nil {
			return settings{}, fmt.Errorf("%s belongs under spec", name)
		}
	}
	var s settings
	for _, name := range []string{"spec", "data"} {
		if config.Field(name) == nil {
			continue
		}
		text, err := config.Field(name).Value.String()
		if err == nil {
			err = kyaml.UnmarshalStrict([]byte(text), &s)
		}
		if err != nil {
			return settings{}, fmt.Errorf("%s: %w", name, err)
		}
	}
	if s.Mode != "" && s.Mode != "convert" && s.Mode != "check" {
		return settings{}, fmt.Errorf("mode is %q: choose convert or check", s.Mode)
	}
	return s, nil
}

func results(findings []report.Finding) (*yaml.RNode, error) {
	var all framework.Results
	for _, f := range findings {
		result := &framework.Result{
			Message:  strings.TrimSpace(strings.TrimSuffix(f.Message, ".") + ". " + f.Fix),
			Severity: framework.Severity(f.Severity),
			Tags:     map[string]string{"rule": f.Rule},
		}
		if o := f.Object; o.Kind != "" {
			result.ResourceRef = &yaml.ResourceIdentifier{
				TypeMeta: yaml.TypeMeta{APIVersion: o.APIVersion, Kind: o.Kind},
				NameMeta: yaml.NameMeta{Name: o.Name, Namespace: o.Namespace},
			}
		}
		if f.File != "" {
			result.File = &framework.File{Path: f.File}
		}
		all = append(all, result)
	}
	var node yaml.Node
	err := node.Encode(all)
	return yaml.NewRNode(&node), err
}
