package kustomize

import (
	"fmt"
	"io"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/filesys"
	"sigs.k8s.io/kustomize/kyaml/openapi"

	"github.com/capi-migrate/capi-migrate/internal/lib/parallel"
	"github.com/capi-migrate/capi-migrate/internal/lib/placeholder"
)

// builtObject is one object of a build, as JSON.
type builtObject struct {
	id   objectID
	json string
}

// objectID names an object whatever its version.
type objectID struct{ group, kind, namespace, name string }

// run builds a kustomization from the texts that a function gives.
func (t *tree) run(k *kustomization, text func(*file) string) (objects []builtObject, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("kustomize failed: %v", cause)
		}
	}()
	options := krusty.MakeDefaultOptions()
	options.LoadRestrictions = types.LoadRestrictionsNone
	built, err := krusty.MakeKustomizer(options).Run(disk{filesys.MakeFsOnDisk(), t, k, text}, k.dir)
	if err != nil {
		return nil, err
	}
	for _, r := range built.Resources() {
		data, err := r.MarshalJSON()
		if err != nil {
			return nil, err
		}
		objects = append(objects, builtObject{objectID{r.GetGvk().Group, r.GetKind(), r.GetNamespace(), r.GetName()}, string(data)})
	}
	return objects, nil
}

// library guards the state that kustomize keeps for the whole process.
var library sync.Mutex

// eachBuild runs builds side by side, unless one brings a schema, which kustomize shares among all.
// It silences kustomize, which writes its deprecation notices straight to stderr.
func (t *tree) eachBuild(builds []*build, work func(*build)) {
	if len(builds) == 0 {
		return
	}
	library.Lock()
	defer library.Unlock()
	if null, err := os.OpenFile(os.DevNull, os.O_WRONLY, 0); err == nil {
		stderr, logs := os.Stderr, log.Writer()
		os.Stderr = null
		log.SetOutput(io.Discard)
		defer func() {
			os.Stderr = stderr
			log.SetOutput(logs)
			_ = null.Close()
		}()
	}
	if slices.ContainsFunc(t.concerned, func(k *kustomization) bool { return field(k.node, "openapi") != nil }) {
		for _, b := range builds {
			work(b)
			openapi.ResetOpenAPI()
		}
		return
	}
	openapi.Schema() // It is filled on first use, while others may be reading it.
	parallel.Each(len(builds), func(i int) { work(builds[i]) })
}

// brief cuts kustomize's chain of causes down to the last, without the machine's paths.
func brief(err error, k *kustomization) string {
	text := strings.Join(strings.Fields(placeholder.Restore(err.Error())), " ")
	if i := strings.LastIndex(text, "': "); i >= 0 {
		text = text[i+len("': "):]
	}
	return fmt.Sprintf("%.300s", strings.ReplaceAll(text, k.dir+string(filepath.Separator), ""))
}
