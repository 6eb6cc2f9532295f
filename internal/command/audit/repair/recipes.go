package repair

import (
	"embed"
	"strings"
)

//go:embed functions/*.bash
var functions embed.FS

func function(name string) string {
	text, err := functions.ReadFile("functions/" + name + ".bash")
	if err != nil {
		panic(err)
	}
	return strings.TrimSpace(string(text))
}

// recipe is a shell function that fixes one sort of finding. Its text is constant: what comes from
// a cluster reaches it as quoted arguments.
type recipe struct{ advice, function string }

// recipes are in the order of the script. Dead entries go first, since any other patch to an object
// that has one of a removed version wipes its managedFields.
var recipes = []*recipe{dropEntries, migrateStorage, raiseOwners, releaseArguments, claimArguments}

// patchAll is every recipe's way to write an object. A mutating webhook can change the spec under any
// patch, and a failed conversion wipes the managedFields, so each patch is first tried in a dry run.
var patchAll = function("patch_all")

// migrateStorage trims with the resourceVersion from before the rewrite, as Cluster API's migrator does.
var migrateStorage = &recipe{
	advice:   "no migrator covers these CRDs, so store each of their objects again, and then trim storedVersions",
	function: function("migrate"),
}

// raiseOwners follows the lines of ownerMoves.
var raiseOwners = &recipe{
	advice:   "raise the ownerReferences to the new version, which controllers do not do for every object",
	function: function("raise"),
}

// dropEntries removes from the last entry to the first, so that no index moves. Like the migrator it keeps
// a placeholder where all are dead, or the next apply would give every field to before-first-apply.
var dropEntries = &recipe{
	advice:   "drop the managedFields entries of versions that are not served",
	function: function("drop"),
}

var releaseArguments = &recipe{
	advice: "take the kubeadm arguments from before-first-apply; " +
		"where nothing else owns them, then apply the source once with the values unchanged",
	function: function("release"),
}

var claimArguments = &recipe{
	advice: "give the kubeadm arguments back to the manager that applied the object; first make sure that its " +
		"source has them all, since its next apply deletes those that it lacks, which can replace Machines",
	function: function("claim"),
}
