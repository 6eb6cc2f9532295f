package workspace

import "slices"

// Group is files that only work together, such as a base and the patches on it. All of them are
// written, or none.
type Group struct {
	// Files are those that change, sorted by name.
	Files []*File
	// Inputs do not change, but the new texts were worked out from them.
	Inputs []*File
}

// Tie puts the files at some paths into one group. It may be called from several goroutines.
func (t *Tree) Tie(paths ...string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.ties = append(t.ties, paths)
}

// Groups divides the files that change. One that was never tied is a group of its own. A file that
// does not change may be an input of several groups, and does not join them.
func (t *Tree) Groups() []Group {
	tiesOf := map[string][]int{}
	for i, tie := range t.ties {
		for _, path := range tie {
			tiesOf[path] = append(tiesOf[path], i)
		}
	}
	var groups []Group
	isGrouped, isFollowed := map[*File]bool{}, make([]bool, len(t.ties))
	for _, first := range t.Changed() {
		if isGrouped[first] {
			continue
		}
		isGrouped[first] = true
		g := Group{Files: []*File{first}}
		for next := 0; next < len(g.Files); next++ { //nolint:intrange // The loop adds to g.Files.
			for _, i := range tiesOf[g.Files[next].Path] {
				if !isFollowed[i] {
					isFollowed[i] = true
					t.addTo(&g, t.ties[i], isGrouped)
				}
			}
		}
		slices.SortFunc(g.Files, byName)
		slices.SortFunc(g.Inputs, byName)
		g.Inputs = slices.Compact(g.Inputs)
		groups = append(groups, g)
	}
	return groups
}

func (t *Tree) addTo(g *Group, paths []string, isGrouped map[*File]bool) {
	for _, path := range paths {
		switch f := t.opened[path]; {
		case f == nil || isGrouped[f]:
		case f.Changed():
			isGrouped[f] = true
			g.Files = append(g.Files, f)
		default:
			g.Inputs = append(g.Inputs, f)
		}
	}
}
