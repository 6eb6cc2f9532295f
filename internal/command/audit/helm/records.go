// Package helm reads the records that Helm keeps of its releases. A record holds the release's values
// and Secrets, so only the types and names of its objects leave this package, also in errors.
package helm

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"errors"
	"io"
	"strings"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/yaml"

	"github.com/capi-migrate/capi-migrate/report"
)

// Selector matches the Secrets or ConfigMaps of the revisions that Helm may read again.
const Selector = "owner=helm,status!=superseded"

// maxRecord bounds what a record of at most 1 MiB may unpack to.
const maxRecord = 128 << 20

// Revision is one record, without its values.
type Revision struct {
	Number  int
	Status  string
	Objects []report.Object
}

// Records holds the revisions of each release that Helm's next command starts from.
type Records struct {
	// Complete is set when every record in the cluster was read.
	Complete bool

	last, deployed map[types.NamespacedName]Revision
}

// Add reads a record, as Helm encodes it.
func (r *Records) Add(encoded string) error {
	release, revision, err := decode(encoded)
	if err != nil {
		return err
	}
	if r.last == nil {
		r.last, r.deployed = map[types.NamespacedName]Revision{}, map[types.NamespacedName]Revision{}
	}
	if revision.Number > r.last[release].Number {
		r.last[release] = revision
	}
	if revision.Status == "deployed" && revision.Number > r.deployed[release].Number {
		r.deployed[release] = revision
	}
	return nil
}

// Current returns for each release the revisions that must still be readable: `helm upgrade` reads the
// deployed one, and `helm rollback` and `helm uninstall` the last.
func (r *Records) Current() map[types.NamespacedName][]Revision {
	current := map[types.NamespacedName][]Revision{}
	for release, last := range r.last {
		deployed := r.deployed[release]
		switch {
		case last.Status == "uninstalled":
			current[release] = nil
		case deployed.Number == 0 || deployed.Number == last.Number:
			current[release] = []Revision{last}
		default:
			current[release] = []Revision{deployed, last}
		}
	}
	return current
}

// errUnreadable stands in for the parsers' errors, which quote their input.
var errUnreadable = errors.New("it is not in Helm's format")

func decode(encoded string) (types.NamespacedName, Revision, error) {
	var record struct {
		Name, Namespace, Manifest string
		Version                   int
		Info                      struct{ Status string }
		Hooks                     []struct{ Manifest string }
	}
	data, err := unpack(encoded)
	if err != nil || json.Unmarshal(data, &record) != nil || record.Name == "" || record.Version < 1 {
		return types.NamespacedName{}, Revision{}, errUnreadable
	}
	manifests := []string{record.Manifest}
	for _, hook := range record.Hooks {
		manifests = append(manifests, hook.Manifest)
	}
	objects, err := objectsOf(strings.Join(manifests, "\n---\n"))
	release := types.NamespacedName{Namespace: record.Namespace, Name: record.Name}
	return release, Revision{record.Version, record.Info.Status, objects}, err
}

func unpack(encoded string) ([]byte, error) {
	data, err := base64.StdEncoding.DecodeString(encoded)
	if err != nil {
		return nil, err
	}
	reader, err := gzip.NewReader(bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	return io.ReadAll(io.LimitReader(reader, maxRecord))
}

// document is an object of a manifest, or a list of them.
type document struct {
	APIVersion, Kind string
	Metadata         struct{ Namespace, Name string }
	Items            []document
}

func objectsOf(manifest string) ([]report.Object, error) {
	var objects []report.Object
	decoder := yaml.NewYAMLToJSONDecoder(strings.NewReader(manifest))
	for {
		var d document
		err := decoder.Decode(&d)
		if errors.Is(err, io.EOF) {
			return objects, nil
		}
		if err != nil {
			return nil, errUnreadable
		}
		for _, o := range append(d.Items, d) {
			if o.Kind != "" {
				objects = append(objects, report.Object{
					APIVersion: o.APIVersion, Kind: o.Kind, Namespace: o.Metadata.Namespace, Name: o.Metadata.Name,
				})
			}
		}
	}
}
