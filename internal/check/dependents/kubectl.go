package dependents

import (
	"regexp"
	"slices"
	"strings"
)

var (
	kubectlVerb  = regexp.MustCompile(`(?i)kubectl\b.*?\s(?:wait|get|patch)\s([^|;&]*)`)
	waitedFor    = regexp.MustCompile(`--for[= ]["']?condition=(\w+)`)
	resourceWord = regexp.MustCompile(`^(\w+)(?:\.` + versionPattern + `)?(?:\.([a-z0-9.-]+))?(?:/|$)`)
	valueFlags   = []string{
		"-n", "--namespace", "-l", "--selector", "-o", "--output", "-f", "--for", "--timeout", "--context",
		"--kubeconfig", "--type",
	}
)

// kubectl looks at the conditions and fields that a command reads. Unless it names a version it gets
// the preferred one, which is the new one from the upgrade on.
func (s *search) kubectl(line string, number int) {
	if !strings.Contains(line, "kubectl") && !strings.Contains(line, "KUBECTL") {
		return
	}
	for _, match := range kubectlVerb.FindAllStringSubmatch(line, -1) {
		about, ok := s.resourceIn(strings.Fields(match[1]))
		if !ok || about.migration == nil {
			continue
		}
		s.expression("", match[1], func(int) int { return number }, []subject{about})
		for _, waited := range waitedFor.FindAllStringSubmatch(match[1], -1) {
			s.conditions(`"`+waited[1]+`"`, about, number)
		}
	}
}

// resourceIn reads the first argument that is no flag. A name without a group is taken for Cluster
// API's, since the text around it mentions that.
func (s *search) resourceIn(arguments []string) (subject, bool) {
	for i, argument := range arguments {
		if strings.HasPrefix(argument, "-") || i > 0 && slices.Contains(valueFlags, arguments[i-1]) {
			continue
		}
		match := resourceWord.FindStringSubmatch(strings.Trim(argument, `"'`))
		if match == nil {
			break
		}
		if match[3] == "" {
			return s.subjectOfKind(match[2], match[1])
		}
		return s.subjectOf(match[3], match[2], match[1])
	}
	return subject{}, false
}
