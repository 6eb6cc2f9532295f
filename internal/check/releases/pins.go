package releases

import (
	"bytes"
	"cmp"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/capi-migrate/capi-migrate/internal/api/capi"
	"github.com/capi-migrate/capi-migrate/internal/api/catalog"
	"github.com/capi-migrate/capi-migrate/internal/lib/skim"
	"github.com/capi-migrate/capi-migrate/internal/lib/sourcecode"
	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
	"github.com/capi-migrate/capi-migrate/internal/run/workspace"
	"github.com/capi-migrate/capi-migrate/internal/source/terraform"
	"github.com/capi-migrate/capi-migrate/report"
)

// Hints are parts of words, of which a file with a pin has one unless it names an API group.
var Hints = []string{
	"luster-api", "luster_api", "lusterapi", "lusterctl", "lusterAP", "lusterAp", "LUSTER", "capi", "CAPI",
}

// MayBeIn tests whether a text with one of the [Hints] may pin a release.
func MayBeIn(text []byte) bool {
	return bytes.Contains(text, []byte(coreName+":")) || len(pinsInText(string(text))) > 0
}

// pin is a place that names a release.
type pin struct {
	version string
	line    int
	// isCertain is set where the release is installed. A variable or a client's version only suggests that.
	isCertain bool
}

const (
	release  = `v?([01]\.\d+(?:\.\d+)?)\b`
	download = "/cluster-api/releases/download/"
)

// spellings are the ways to name a release in a word or an assignment. A pattern is tried where its anchor is.
var spellings = []struct {
	anchor    string
	pattern   *regexp.Regexp
	isCertain bool
}{
	{download, regexp.MustCompile(`^` + download + release + `[^\s/]*/[\w-]*components`), true},
	{download, regexp.MustCompile(`^` + download + release + `/clusterctl`), false},
	{"/cluster-api", regexp.MustCompile(`^/cluster-api(?:\.git)?/\S*config\S*\?ref=` + release), true},
	{"cluster-api-controller", regexp.MustCompile(`^[\w-]+:` + release), true},
	{"cluster-api:", regexp.MustCompile(`^cluster-api:["']?` + release), true},
	{"capi", variable, false},
	{"cluster", variable, false},
}

var variable = regexp.MustCompile(
	`^(?:capi|cluster[_-]?api|clusterctl)[_-]?(?:core[_-]?)?(?:version|release|ver)["']?` +
		`(?:[ \t]*[:?]?[=:-][ \t]*|\s*\{[^{}]*\bdefault\s*=\s*)["']?` + release)

// reach is how far from its anchor a pattern may end.
const reach = 300

// pinsInText takes whole lines in blocks, so that a large dump is not copied at once.
func pinsInText(text string) (pins []pin) {
	const blockSize = 1 << 20
	for line := 1; text != ""; {
		end := min(blockSize, len(text))
		restOfLine, _, _ := strings.Cut(text[end:], "\n")
		block := text[:end+len(restOfLine)]
		pins = append(pins, pinsInBlock(strings.ToLower(block), line)...)
		line, text = line+strings.Count(block, "\n"), text[len(block):]
	}
	return pins
}

func pinsInBlock(text string, firstLine int) (pins []pin) {
	for _, s := range spellings {
		line, rest := firstLine, text
		for at := strings.Index(rest, s.anchor); at >= 0; at = strings.Index(rest, s.anchor) {
			line += strings.Count(rest[:at], "\n")
			// In my-cluster-api:v1.0.0 and grpcapi_version, the anchor is the end of another name.
			before := text[:len(text)-len(rest)+at]
			isWhole := s.anchor[0] == '/' || !strings.ContainsAny(before[max(len(before)-1, 0):], wordEnds)
			window := rest[at:min(len(rest), at+reach)]
			if match := s.pattern.FindStringSubmatchIndex(window); match != nil && isWhole {
				version := "v" + window[match[2]:match[3]]
				pins = append(pins, pin{version, line + strings.Count(window[:match[2]], "\n"), s.isCertain})
			}
			rest = rest[at+len(s.anchor):]
		}
	}
	return pins
}

const wordEnds = "abcdefghijklmnopqrstuvwxyz-"

// pinsInObjects reads the objects of the Cluster API Operator and of Rancher Turtles, and the operator's chart values.
func pinsInObjects(text string) (pins []pin) {
	for _, part := range yamledit.Split(text) {
		has := func(word string) bool { return strings.Contains(part.Text, word) }
		mayPin := has(coreProvider) || slices.ContainsFunc(otherProviders, has) || has(coreName+":")
		if !mayPin || strings.Contains(part.Text, "\nkind: "+capi.CRDKind) {
			continue
		}
		if root := skim.Read(part.Text); root != nil {
			yamledit.Walk(root, func(n *yaml.Node) {
				if version := pinnedBy(n); version != nil {
					pins = append(pins, pin{skim.Text(version), part.Line + version.Line - 1, true})
				}
			})
		}
	}
	return pins
}

// The kinds with which the Cluster API Operator and Rancher Turtles install a release.
const coreProvider = "CoreProvider"

var otherProviders = []string{"BootstrapProvider", "ControlPlaneProvider", "CAPIProvider"}

func pinnedBy(n *yaml.Node) *yaml.Node {
	name := cmp.Or(yamledit.Text(n, "spec", "name"), yamledit.Text(n, "metadata", "name"))
	isReleasedTogether := name == coreName || name == kubeadmName
	kind := yamledit.Text(n, "kind")
	if kind == coreProvider || isReleasedTogether && slices.Contains(otherProviders, kind) {
		return yamledit.Get(n, "spec", "version")
	}
	return yamledit.Get(n, "core", coreName, "version")
}

// findPins reports each old release once for a file.
func findPins(f *workspace.File) (findings []report.Finding) {
	kind := sourcecode.TypeOf(f.Name, f.Text)
	if kind == sourcecode.Prose || kind == sourcecode.Diff || IsOwnCode(f) {
		return nil
	}
	pins := pinsInText(f.Text)
	if slices.ContainsFunc(pins, func(p pin) bool { return isOld(p.version) }) {
		pins = pinsInText(sourcecode.Scan(f.Name, f.Text).Text) // Comments do not count.
	}
	if !kind.IsCode() {
		pins = append(pins, pinsInObjects(f.Text)...)
	}
	hasNewer := slices.ContainsFunc(pins, func(p pin) bool { return p.isCertain && !isOld(p.version) })
	// In a program, a release is as likely a test's input or an example in a message.
	mayBeExample := kind == sourcecode.Program && !terraform.IsConfig(f.Name)
	reported := map[string]bool{}
	for _, p := range pins {
		if !isOld(p.version) || reported[p.version] {
			continue
		}
		reported[p.version] = true
		finding := catalog.OldRelease.Findingf("this pins %s %s, which does not serve %s",
			coreProject, p.version, capi.V1Beta2)
		finding.Line = p.line
		finding.Fix = "Upgrade first: run " + coreProject + " " + capi.FirstIgnoringTimeouts +
			" or later before you apply converted objects."
		if !p.isCertain || hasNewer || mayBeExample {
			finding.Severity = report.Warning
		}
		findings = append(findings, finding)
	}
	return findings
}
