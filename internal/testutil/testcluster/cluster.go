// Package testcluster starts a real kube-apiserver and etcd on 127.0.0.1 for tests, and takes them
// through Cluster API's releases with its real CRDs, webhooks, migrator and reconcilers.
// The ClusterTopology and RuntimeSDK gates are on.
//
// A test that only needs today's admission calls [Start] and [Cluster.Upgrade]. Cluster API's
// converters keep global state, so a process runs one cluster at a time.
package testcluster

import (
	"os"
	"os/exec"
	"path/filepath"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-logr/logr"
	"k8s.io/client-go/rest"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
)

const (
	loopback = "127.0.0.1"
	// patience is generous because tests share their machine.
	patience = 2 * time.Minute
)

// Cluster is a running API server. Its methods fail the test that they are given.
type Cluster struct {
	// Config and Client have an administrator's rights.
	Config *rest.Config
	Client client.Client
	// ConversionDown and AdmissionDown make Cluster API's webhooks fail while they are set.
	ConversionDown, AdmissionDown atomic.Bool

	owner    testing.TB
	env      *envtest.Environment
	webhooks envtest.WebhookInstallOptions
}

// Start returns a cluster without Cluster API, which stops when the test ends.
// Flags are further kube-apiserver flags, as name and value in turn.
func Start(t testing.TB, flags ...string) *Cluster {
	t.Helper()
	ctrl.SetLogger(logr.Discard())
	env := &envtest.Environment{
		UseExistingCluster:       new(false),
		ControlPlaneStartTimeout: patience,
		ControlPlaneStopTimeout:  patience,
		WebhookInstallOptions:    envtest.WebhookInstallOptions{LocalServingHost: loopback},
	}
	env.ControlPlane.Etcd = &envtest.Etcd{Path: program(t, "etcd")}
	server := env.ControlPlane.GetAPIServer()
	server.Path = program(t, "kube-apiserver")
	// Without these two the server wants an address outside loopback to advertise.
	server.Configure().Set("advertise-address", loopback).Set("endpoint-reconciler-type", "none")
	for i := 0; i+1 < len(flags); i += 2 {
		server.Configure().Set(flags[i], flags[i+1])
	}
	t.Cleanup(func() { must(t, env.Stop()) })
	config, err := env.Start()
	must(t, err)
	config.WarningHandler = rest.NoWarnings{}

	c := &Cluster{Config: config, owner: t, env: env}
	c.Client, err = client.New(config, client.Options{Scheme: scheme()})
	must(t, err)
	return c
}

// program finds a server binary. `make test` provides both, so there and in CI nothing is skipped.
func program(t testing.TB, name string) string {
	t.Helper()
	if dir := os.Getenv("KUBEBUILDER_ASSETS"); dir != "" {
		return filepath.Join(dir, name)
	}
	path, err := exec.LookPath(name)
	if err != nil && os.Getenv("CI") == "" {
		t.Skipf("%s is not installed: `make test` gets it", name)
	}
	must(t, err)
	return path
}

// Kubeconfig writes the kubeconfig of a new user and returns its path. Members of the group
// system:masters may do anything; others need RBAC.
func (c *Cluster) Kubeconfig(t testing.TB, user string, groups ...string) string {
	t.Helper()
	added, err := c.env.AddUser(envtest.User{Name: user, Groups: groups}, nil)
	must(t, err)
	data, err := added.KubeConfig()
	must(t, err)
	path := filepath.Join(t.TempDir(), "kubeconfig")
	must(t, os.WriteFile(path, data, 0o600))
	return path
}

// Eventually calls try until it succeeds, and fails the test with its last error if it never does.
func Eventually(t testing.TB, try func() error) {
	t.Helper()
	deadline := time.Now().Add(patience)
	for err := try(); err != nil; err = try() {
		if time.Now().After(deadline) {
			t.Fatalf("still after %s: %v", patience, err)
		}
		time.Sleep(100 * time.Millisecond)
	}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
