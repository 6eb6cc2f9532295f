package crd

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"slices"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/yaml"
)

const crdKind = "CustomResourceDefinition"

// Installed is the CRDs that a user runs.
type Installed map[schema.GroupKind]Versions

// Versions is what one CRD says of its kind.
type Versions struct {
	// File is where the CRD was read.
	File   string
	Served []string
	// Schemas has the versions that are not served too.
	Schemas map[string]*apiextensionsv1.JSONSchemaProps
}

// Read finds the CRDs in some files and folders of YAML or JSON. Other objects are skipped, but each path
// must hold a CRD.
func Read(paths ...string) (Installed, error) {
	installed := Installed{}
	for _, path := range paths {
		files, err := filesAt(path)
		if err != nil {
			return nil, err
		}
		total := 0
		for _, file := range files {
			count, err := installed.readFile(file)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", file, err)
			}
			total += count
		}
		if total == 0 {
			return nil, fmt.Errorf("%s holds no %s with a schema", path, crdKind)
		}
	}
	return installed, nil
}

func filesAt(path string) (files []string, err error) {
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		return []string{path}, err
	}
	err = fs.WalkDir(os.DirFS(path), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && slices.Contains([]string{".yaml", ".yml", ".json"}, filepath.Ext(name)) {
			files = append(files, filepath.Join(path, name))
		}
		return err
	})
	return files, err
}

func (in Installed) readFile(file string) (count int, err error) {
	f, err := os.Open(file)
	if err != nil {
		return 0, err
	}
	defer f.Close()
	// PowerShell saves kubectl's output as UTF-16.
	documents := yaml.NewYAMLReader(bufio.NewReader(transform.NewReader(f, unicode.BOMOverride(transform.Nop))))
	for {
		text, err := documents.Read()
		if errors.Is(err, io.EOF) {
			return count, nil
		}
		if err != nil {
			return 0, err
		}
		if !bytes.Contains(text, []byte(crdKind)) {
			continue // The rest of a release manifest need not be YAML until its variables are set.
		}
		data, err := yaml.ToJSON(text)
		if err != nil {
			return 0, err
		}
		added, err := in.add(file, data, "")
		if err != nil {
			return 0, err
		}
		count += added
	}
}

// add takes a CRD or a list of objects. kind is for the items of a typed list, which need not name theirs.
func (in Installed) add(file string, data []byte, kind string) (count int, err error) {
	object := struct {
		Kind  string            `json:"kind"`
		Items []json.RawMessage `json:"items"`
		Spec  json.RawMessage   `json:"spec"`
	}{Kind: kind}
	if !bytes.HasPrefix(bytes.TrimSpace(data), []byte("{")) {
		return 0, nil
	}
	if err := json.Unmarshal(data, &object); err != nil {
		return 0, err
	}
	if object.Kind == crdKind && object.Spec != nil {
		return in.addSpec(file, object.Spec)
	}
	for _, item := range object.Items {
		added, err := in.add(file, item, crdKind)
		if err != nil {
			return 0, err
		}
		count += added
	}
	return count, nil
}

func (in Installed) addSpec(file string, data []byte) (count int, err error) {
	var spec struct {
		Group    string                                            `json:"group"`
		Names    apiextensionsv1.CustomResourceDefinitionNames     `json:"names"`
		Versions []apiextensionsv1.CustomResourceDefinitionVersion `json:"versions"`
	}
	if err := json.Unmarshal(data, &spec); err != nil {
		return 0, err
	}
	found := Versions{File: file, Schemas: map[string]*apiextensionsv1.JSONSchemaProps{}}
	for _, version := range spec.Versions {
		if version.Schema == nil || version.Schema.OpenAPIV3Schema == nil {
			continue
		}
		found.Schemas[version.Name] = version.Schema.OpenAPIV3Schema
		if version.Served {
			found.Served = append(found.Served, version.Name)
		}
	}
	if len(found.Schemas) == 0 {
		return 0, nil // A kustomize patch for a CRD has none.
	}
	kind := schema.GroupKind{Group: spec.Group, Kind: spec.Names.Kind}
	known, isKnown := in[kind]
	if isKnown && (!slices.Equal(known.Served, found.Served) || !reflect.DeepEqual(known.Schemas, found.Schemas)) {
		return 0, fmt.Errorf("%s has another CRD for %s: give only the release that you run", known.File, kind)
	}
	in[kind] = found
	return 1, nil
}
