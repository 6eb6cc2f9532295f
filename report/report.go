// Package report is the model through which every capi-migrate command reports.
// Its JSON form is what `-o json` prints.
package report

// Severity says what a finding asks of its reader.
type Severity string

const (
	// Error needs a person, and makes a command exit with status 1.
	Error Severity = "error"
	// Warning is about work that was done and deserves a look.
	Warning Severity = "warning"
	// Info needs no action.
	Info Severity = "info"
)

// Finding is one thing to tell the user.
type Finding struct {
	// Rule is a stable name in kebab case, which `capi-migrate explain` describes.
	Rule     string   `json:"rule"`
	Severity Severity `json:"severity"`
	Message  string   `json:"message"`
	// Fix says what to do. It may be empty when nothing needs doing.
	Fix string `json:"fix,omitempty"`
	// Rolls is set if the finding predicts that applying the result replaces Machines.
	Rolls bool `json:"rolls,omitempty"`
	// Blocks is set if a finding of the audit is in the way of the management cluster's next upgrade.
	Blocks bool `json:"blocks,omitempty"`
	// File, Line and Column are a place in the input as it was before the run.
	// Lines and columns count from 1; 0 means unknown.
	File   string `json:"file,omitempty"`
	Line   int    `json:"line,omitempty"`
	Column int    `json:"column,omitempty"`
	Object Object `json:"object,omitzero"`
}

// Object names the Kubernetes object that a finding is about.
type Object struct {
	APIVersion string `json:"apiVersion,omitempty"`
	Kind       string `json:"kind,omitempty"`
	Namespace  string `json:"namespace,omitempty"`
	Name       string `json:"name,omitempty"`
}

// String gives "Kind namespace/name", without the parts that are empty.
func (o Object) String() string {
	switch {
	case o.Name == "":
		return o.Kind
	case o.Namespace == "":
		return o.Kind + " " + o.Name
	}
	return o.Kind + " " + o.Namespace + "/" + o.Name
}
