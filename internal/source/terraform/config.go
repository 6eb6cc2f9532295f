package terraform

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/json"

	"github.com/capi-migrate/capi-migrate/internal/run/workspace"
)

func isModuleFile(name string) bool {
	return workspace.HasExtension(name, ".tf", ".tofu", ".tf.json", ".tofu.json")
}

// IsConfig reports whether a file is Terraform's, OpenTofu's or Terragrunt's, by its name.
func IsConfig(name string) bool {
	return isModuleFile(name) || isVariableFile(name) || isTerragrunt(name)
}

func isVariableFile(name string) bool { return workspace.HasExtension(name, ".tfvars", ".tfvars.json") }

// module is the configuration in one folder. A name that override files declare again has several
// declarations, and any of them may hold.
type module struct {
	dir string
	// blocks is by address: "var.a", "output.a", "module.a", "data.TYPE.a" or "TYPE.a".
	blocks map[string]*block
	locals map[string][]hcl.Expression
	// isRunnable is set if it configures a provider or a backend, as only a root module does.
	isRunnable bool
	// unreadable holds the files that cannot be read or parsed.
	unreadable map[string]error
}

type block struct {
	// kind is "resource", "data", "module", "variable", "output" or "terragrunt".
	kind, address string
	labels        []string
	place         hcl.Range
	// arguments has those of nested blocks too, as "BLOCK.NAME".
	arguments map[string][]hcl.Expression
}

var fileSchema = &hcl.BodySchema{Blocks: []hcl.BlockHeaderSchema{
	{Type: "resource", LabelNames: []string{"type", "name"}},
	{Type: "data", LabelNames: []string{"type", "name"}},
	{Type: "module", LabelNames: []string{"name"}},
	{Type: "variable", LabelNames: []string{"name"}},
	{Type: "output", LabelNames: []string{"name"}},
	{Type: "provider", LabelNames: []string{"name"}},
	{Type: "locals"},
	{Type: "terraform"},
}}

var settingsSchema = &hcl.BodySchema{Blocks: []hcl.BlockHeaderSchema{
	{Type: "backend", LabelNames: []string{"type"}},
	{Type: "cloud"},
}}

var addressPrefixes = map[string]string{"data": "data.", "module": "module.", "variable": "var.", "output": "output."}

func newModule(dir string) *module {
	return &module{
		dir: dir, blocks: map[string]*block{}, locals: map[string][]hcl.Expression{}, unreadable: map[string]error{},
	}
}

func loadModule(dir string) *module {
	m := newModule(dir)
	entries, _ := os.ReadDir(dir) // A module that is missing applies nothing.
	for _, entry := range entries {
		if !isModuleFile(entry.Name()) || entry.IsDir() || strings.HasPrefix(entry.Name(), ".") {
			continue
		}
		path := filepath.Join(dir, entry.Name())
		body, err := parseFile(path)
		if err != nil {
			m.unreadable[path] = err
			continue
		}
		m.addFile(body)
	}
	return m
}

func (m *module) addFile(body hcl.Body) {
	content, _, _ := body.PartialContent(fileSchema) // Terraform itself refuses a block with other labels.
	for _, b := range content.Blocks {
		m.add(b)
	}
}

func parseFile(path string) (hcl.Body, error) {
	source, err := workspace.ReadOnly(path)
	if err != nil {
		return nil, err
	}
	var file *hcl.File
	var problems hcl.Diagnostics
	if workspace.HasExtension(path, ".json") {
		file, problems = json.Parse([]byte(source.Text), path)
	} else {
		file, problems = hclsyntax.ParseConfig([]byte(source.Text), path, hcl.InitialPos)
	}
	if problems.HasErrors() {
		return nil, problems
	}
	return file.Body, nil
}

func (m *module) add(b *hcl.Block) {
	switch b.Type {
	case "locals":
		addArguments(m.locals, "", b.Body)
	case "provider":
		m.isRunnable = true
	case "terraform":
		settings, _, _ := b.Body.PartialContent(settingsSchema)
		m.isRunnable = m.isRunnable || len(settings.Blocks) > 0
	default:
		address := addressPrefixes[b.Type] + strings.Join(b.Labels, ".")
		if m.blocks[address] == nil {
			m.blocks[address] = &block{b.Type, address, b.Labels, b.DefRange, map[string][]hcl.Expression{}}
		}
		addArguments(m.blocks[address].arguments, "", b.Body)
	}
}

func addArguments(arguments map[string][]hcl.Expression, prefix string, body hcl.Body) {
	attributes, _ := body.JustAttributes() // It complains of nested blocks, and still returns the rest.
	for name, attribute := range attributes {
		arguments[prefix+name] = append(arguments[prefix+name], attribute.Expr)
	}
	if native, ok := body.(*hclsyntax.Body); ok {
		for _, nested := range native.Blocks {
			switch {
			case nested.Type == "dynamic" && len(nested.Labels) == 1:
				addArguments(arguments, prefix+nested.Labels[0]+".", nested.Body)
			case nested.Type == "content" && prefix != "":
				addArguments(arguments, prefix, nested.Body)
			default:
				addArguments(arguments, prefix+nested.Type+".", nested.Body)
			}
		}
	}
}

// blocksOf returns the blocks of some kinds, or else all, in the order of their addresses.
func (m *module) blocksOf(kinds ...string) []*block {
	var blocks []*block
	for _, address := range slices.Sorted(maps.Keys(m.blocks)) {
		if b := m.blocks[address]; len(kinds) == 0 || slices.Contains(kinds, b.kind) {
			blocks = append(blocks, b)
		}
	}
	return blocks
}

// sourceOf returns the folder of a module that is called by a local path, or "".
func (m *module) sourceOf(call *block) string {
	for _, expr := range call.arguments["source"] {
		v, _ := expr.Value(nil) // A source with variables is not known, like a remote one.
		if dir := localModule(m.dir, literal(v).single()); dir != "" {
			return dir
		}
	}
	return ""
}

// localModule returns the folder that a module's source names, or "" if it is remote or missing.
func localModule(caller, source string) string {
	if source != ".." && !strings.HasPrefix(source, "./") && !strings.HasPrefix(source, "../") {
		return ""
	}
	dir, err := filepath.EvalSymlinks(filepath.Join(caller, source))
	if err != nil {
		return ""
	}
	return dir
}
