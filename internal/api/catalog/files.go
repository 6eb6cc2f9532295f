package catalog

import "github.com/capi-migrate/capi-migrate/report"

// Rules about a file as a whole.
var (
	ParseError = define(Rule{
		Name: "parse-error", Severity: report.Error,
		Summary: "A file that mentions Cluster API is not valid YAML or JSON.",
		Detail: "The file stays as it is, and the other files are still converted. Fix the line that the finding " +
			"names.",
		Before: "metadata:\n  name: demo\n   namespace: fleet",
		After:  "metadata:\n  name: demo\n  namespace: fleet",
	})
	LimitExceeded = define(Rule{
		Name: "limit-exceeded", Severity: report.Error,
		Summary: "A file is larger or deeper than capi-migrate reads, or a template runs for too long.",
		Detail:  "The finding names the limit. The file stays as it is: split it, or skip it with `--exclude`.",
	})
	UnreadablePath = define(Rule{
		Name: "unreadable-path", Severity: report.Error,
		Summary: "A file or folder below the paths given cannot be read.",
		Detail: "The rest is still converted. If it holds old objects or patches, make it readable and run the " +
			"command again. If not, skip it with `--exclude`.",
	})
	EncryptedFile = define(Rule{
		Name: "encrypted-file", Severity: report.Error,
		Summary: "The file is encrypted with SOPS.",
		Detail:  "Any edit breaks the file's message authentication code, also an edit to an unencrypted part.",
		Before:  "capi-migrate convert cluster.yaml",
		After:   "sops decrypt -i cluster.yaml && capi-migrate convert cluster.yaml && sops encrypt -i cluster.yaml",
	})
	UnsupportedTemplate = define(Rule{
		Name: "unsupported-template", Severity: report.Error,
		Summary: "The file is a template whose rewrite cannot be proved.",
		Detail: "ytt and Go templates outside a Helm chart are not converted. Nor is a template of Jinja or Terraform " +
			"that includes other text, or has a block around a field that moves. The finding lists the fields to " +
			"change by hand. Or convert a rendering, and carry the difference over to the template.",
		Before: "ytt -f config/ | kubectl apply -f -",
		After:  "ytt -f config/ | capi-migrate convert --diff -",
	})
	OutsidePaths = define(Rule{
		Name: "outside-paths", Severity: report.Error,
		Summary: "A file that must change is outside the paths given.",
		Detail: "capi-migrate writes only below the paths on its command line. Name a link's target too, and a " +
			"kustomize base together with its overlays.",
		Before: "capi-migrate convert clusters/",
		After:  "capi-migrate convert clusters/ ../shared-templates/",
	})
	InterruptedRun = define(Rule{
		Name: "interrupted-run", Severity: report.Warning,
		Summary: "An earlier `convert` stopped before it had written all of its files.",
		Detail: "Until the rest are written, a base may not fit its overlays, or a template its chart. The earlier " +
			"run left `.capi-migrate-journal`, from which the next `convert` finishes the job and shows that run's " +
			"warnings. `--dry-run`, `--diff` and `check` count what is still to be written.",
		Before: "capi-migrate convert clusters/ # stopped by a full disk",
		After:  "capi-migrate convert clusters/",
	})
	TerraformManaged = define(Rule{
		Name: "terraform-managed", Severity: report.Error,
		Summary: "Terraform or OpenTofu applies the object, so it is not converted without `--terraform`.",
		Detail: "`kubernetes_manifest` and similar resources destroy and re-create an object whose `apiVersion` " +
			"changes, and destroying a Cluster deletes its Machines. Convert with `--terraform`, then remove each " +
			"object from the state and import it again before the next plan. The finding has the commands.",
		Before: "capi-migrate convert .",
		After:  "capi-migrate convert --terraform .",
	})
	TerraformMayApply = define(Rule{
		Name: "terraform-may-apply", Severity: report.Error,
		Summary: "Terraform, OpenTofu or Terragrunt may apply the file, so it is not converted.",
		Detail: "A configuration passes the file or its folder to something that cannot be followed, such as a remote " +
			"module or a command, or it applies a manifest from an unknown path. If a resource applies the file, see " +
			"`terraform-managed`. If none does, ignore this rule, and the file is converted.",
		Before: "capi-migrate convert clusters/",
		After:  "capi-migrate convert --ignore terraform-may-apply clusters/",
	})
	TerraformImport = define(Rule{
		Name: "terraform-import", Severity: report.Warning,
		Summary: "`--terraform` converted an object, which must be imported again before the next plan.",
		Detail: "Until then, a plan destroys and re-creates the object, and destroying a Cluster deletes its Machines. " +
			"Run the finding's two commands in each workspace, and stop any automatic apply until that is done.",
		Before: "capi-migrate convert --terraform .",
		After: "terraform state rm kubernetes_manifest.demo\n" +
			"terraform import kubernetes_manifest.demo 'apiVersion=cluster.x-k8s.io/v1beta2,kind=Cluster,namespace=fleet,name=demo'",
	})
	OldExample = define(Rule{
		Name: "old-example", Severity: report.Warning,
		Summary: "A Markdown page shows objects at an old version.",
		Detail: "A page in a folder is not converted, since it may show the old version on purpose. Name it on the " +
			"command line to convert its YAML blocks.",
		Before: "capi-migrate convert docs/",
		After:  "capi-migrate convert docs/quick-start.md",
	})
	EditedFile = define(Rule{
		Name: "edited-file", Severity: report.Error,
		Summary: "A file changed on disk after `convert` had read it.",
		Detail: "The edit is kept. Neither the file nor those that move together with it are written, and all others " +
			"are. Run the command again.",
	})
	WriteFailed = define(Rule{
		Name: "write-failed", Severity: report.Error,
		Summary: "A converted file could not be written.",
		Detail: "A file is replaced by renaming a new one, so its folder must be writable and have room. Neither the " +
			"file nor those that move together with it are changed, and all others are. The exit status is 2.",
	})
	InternalError = define(Rule{
		Name: "internal-error", Severity: report.Error,
		Summary: "capi-migrate failed on a file because of a bug in capi-migrate.",
		Detail: "The file stays as it is and the command exits with status 2. Please report it, with the file if " +
			"you can.",
	})
)
