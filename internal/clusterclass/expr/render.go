package expr

import (
	"bytes"
	"errors"
	"sync"
	"text/template"

	"github.com/Masterminds/sprig/v3"
	"sigs.k8s.io/yaml"
)

// maxOutput is more than the API server stores of one object.
const maxOutput = 4 << 20

var functions = sync.OnceValue(sprig.HermeticTxtFuncMap)

// Template is a parsed template with Sprig's hermetic functions.
type Template struct{ parsed *template.Template }

// Parse reads a template.
func Parse(text string) (*Template, error) {
	parsed, err := template.New("template").Funcs(functions()).Parse(text)
	return &Template{parsed}, err
}

// JSON runs the template, which may change its data, and reads the output as YAML.
func (t *Template) JSON(data map[string]any) ([]byte, error) {
	var out boundedBuffer
	if err := t.parsed.Execute(&out, data); err != nil {
		return nil, err
	}
	return yaml.YAMLToJSON(out.buffer.Bytes())
}

type boundedBuffer struct{ buffer bytes.Buffer }

func (b *boundedBuffer) Write(p []byte) (int, error) {
	if b.buffer.Len()+len(p) > maxOutput {
		return 0, errors.New("the template writes more than 4 MiB")
	}
	return b.buffer.Write(p)
}
