package gitrepo

import (
	"path"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/transport"
)

// Address names a hosted repository. It is the same for the repository's https, ssh and scp-style
// URLs, and holds no credentials.
type Address struct{ host, path string }

// sshHosts are the second names under which public services offer SSH.
var sshHosts = map[string]string{
	"ssh.github.com":       "github.com",
	"altssh.gitlab.com":    "gitlab.com",
	"altssh.bitbucket.org": "bitbucket.org",
	"ssh.dev.azure.com":    azureDevOps,
}

const azureDevOps = "dev.azure.com"

// ParseAddress returns false for a local path, and for anything else that is not a URL.
func ParseAddress(url string) (Address, bool) {
	endpoint, err := transport.NewEndpoint(strings.ToLower(strings.TrimSpace(url)))
	if err != nil || endpoint.Host == "" {
		return Address{}, false
	}
	a := Address{endpoint.Host, strings.TrimSuffix(strings.Trim(endpoint.Path, "/"), ".git")}
	if host, ok := sshHosts[a.host]; ok {
		a.host = host
	}
	if a.host == azureDevOps {
		a.path = strings.Replace(strings.TrimPrefix(a.path, "v3/"), "/_git/", "/", 1)
	} else if strings.HasPrefix(endpoint.Protocol, "http") && strings.Count(a.path, "/") == 2 {
		a.path = strings.TrimPrefix(a.path, "scm/") // Bitbucket Data Center has it over HTTP only.
	}
	return a, true
}

func (a Address) String() string { return a.host + "/" + a.path }

// Resembles reports whether two repositories have the same name, as a fork or a mirror has.
func (a Address) Resembles(other Address) bool { return path.Base(a.path) == path.Base(other.path) }
