//go:build unix

package main

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/cluster-api/cmd/clusterctl/client/convert"
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/kyaml/filesys"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
)

// baselines are run in a process of their own, as `bench NAME FOLDER`.
var baselines = map[string]func(path string, data []byte){
	"clusterctl": func(path string, data []byte) {
		from := []schema.GroupVersion{{Group: capi.CoreGroup, Version: capi.V1Beta1}}
		converter := convert.NewConverter(capi.CoreGroup, from)
		check(os.WriteFile(path, must(converter.Convert(data, capi.V1Beta2)).Output, 0o600))
	},
	"kustomize": func(path string, _ []byte) {
		if filepath.Base(path) == "kustomization.yaml" {
			must(krusty.MakeKustomizer(krusty.MakeDefaultOptions()).Run(filesys.MakeFsOnDisk(), filepath.Dir(path)))
		}
	},
	"parse": func(_ string, data []byte) {
		decoder := yaml.NewDecoder(bytes.NewReader(data))
		var err error
		for err == nil {
			err = decoder.Decode(&yaml.Node{})
		}
		if !errors.Is(err, io.EOF) {
			check(err)
		}
	},
}

func eachFile(dir string, visit func(path string, data []byte)) {
	check(filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			visit(path, must(os.ReadFile(path)))
		}
		return err
	}))
}
