package template

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/capi-migrate/capi-migrate/internal/api/rules"
	"github.com/capi-migrate/capi-migrate/internal/lib/placeholder"
	"github.com/capi-migrate/capi-migrate/internal/lib/yamledit"
	"github.com/capi-migrate/capi-migrate/internal/object/manifest"
	"github.com/capi-migrate/capi-migrate/internal/source/view"
	"github.com/capi-migrate/capi-migrate/report"
)

// choice is one way through a template. It names each branch by the index of its tag.
type choice struct {
	// taken holds a branch for some blocks. A block's closing tag stands for none of its branches.
	taken map[int]int
	// othersFirst takes the first branch of every other block. Otherwise that is its else, or none.
	othersFirst bool
	// about is the tag that a failure is laid to.
	about int
}

// branches returns the tags of each block that has a choice, by its first. Each list ends with the else,
// or with the closing tag if there is none.
func (t *Template) branches() map[int][]int {
	blocks := map[int][]int{}
	var open []int
	for i, tag := range t.tags {
		switch last := len(open) - 1; {
		case tag.role.opens():
			open = append(open, i)
			blocks[i] = []int{i}
		case tag.role == opensBranch || tag.role == opensElse:
			blocks[open[last]] = append(blocks[open[last]], i)
		case tag.role == closes:
			first := open[last]
			if all := blocks[first]; t.tags[first].role != opensScope && t.tags[all[len(all)-1]].role != opensElse {
				blocks[first] = append(all, i)
			}
			open = open[:last]
		}
	}
	return blocks
}

// choices takes each branch twice: with as much of the rest as there can be, and with as little.
func (t *Template) choices(blocks map[int][]int) (choices []choice) {
	reached := map[int]int{}
	var open []int
	for i, tag := range t.tags {
		if tag.role.opens() {
			open = append(open, i)
		}
		if tag.role < opensIf {
			continue
		}
		first := open[len(open)-1]
		if slices.Contains(blocks[first], i) {
			reached[first] = i
			taken := maps.Clone(reached)
			choices = append(choices, choice{taken, true, first}, choice{taken, false, first})
		}
		if tag.role == closes {
			delete(reached, first)
			open = open[:len(open)-1]
		}
	}
	return choices
}

// render gives the view's lines for a choice. A loop that is taken runs once.
func (t *Template) render(blocks map[int][]int, c choice) string {
	type block struct {
		taken int
		isOn  bool
	}
	var b strings.Builder
	lines, done := slices.Collect(strings.Lines(t.Text)), 0
	open := []block{{isOn: true}}
	for i, tag := range t.tags {
		if open[len(open)-1].isOn {
			b.WriteString(strings.Join(lines[done:tag.above], ""))
		}
		done = tag.above
		if tag.role.opens() {
			taken, isChosen := c.taken[i]
			if all := blocks[i]; !isChosen && c.othersFirst {
				taken = all[0]
			} else if !isChosen {
				taken = all[len(all)-1]
			}
			open = append(open, block{taken: taken})
		}
		if last := len(open) - 1; tag.role == closes {
			open = open[:last]
		} else if tag.role >= opensIf {
			open[last].isOn = open[last-1].isOn && open[last].taken == i
		}
	}
	return b.String() + strings.Join(lines[done:], "")
}

// prove compares the two templates under each choice.
func (t *Template) prove(migrations *rules.Set, converted *Template) error {
	isProved := map[[2]string]bool{}
	pairs, _ := documentPairs(t.Text, converted.Text)
	for _, pair := range pairs {
		isProved[pair] = true // by the conversion of the view
	}
	blocks := t.branches()
	var failure error
	for _, c := range t.choices(blocks) {
		pairs, err := documentPairs(t.render(blocks, c), converted.render(blocks, c))
		for _, pair := range pairs {
			if err == nil && !isProved[pair] {
				err, isProved[pair] = compare(migrations, pair), true
			}
		}
		if err == nil {
			continue
		}
		tag := t.tags[c.about]
		cause := t.Expressions.Restore(err.Error())
		failure = refuse(tag.line, "%s decides on something that moves: %s", tag.text, cause)
		if c.othersFirst {
			break // Only this block differs from the view, so it is the cause.
		}
	}
	return failure
}

var errOtherObjects = errors.New("the result has other objects")

func documentPairs(before, after string) (pairs [][2]string, err error) {
	olds, news := yamledit.Split(before), yamledit.Split(after)
	if len(olds) != len(news) {
		return nil, errOtherObjects
	}
	for i, old := range olds {
		if old.Text != news[i].Text {
			pairs = append(pairs, [2]string{old.Text, news[i].Text})
		}
	}
	return pairs, nil
}

func compare(migrations *rules.Set, pair [2]string) error {
	var objects [2][]manifest.Object
	for i, text := range pair {
		d, err := manifest.Open("", yamledit.Part{Text: text, Line: 1}, yamledit.Layout{})
		if err != nil {
			return err
		}
		objects[i] = manifest.Objects(migrations, d.Root)
	}
	if len(objects[0]) != len(objects[1]) || len(objects[0]) == 0 {
		return errOtherObjects
	}
	for i, old := range objects[0] {
		converted := objects[1][i]
		if yamledit.Equal(old.Node, converted.Node) {
			continue
		}
		if old.Migration == nil {
			return errOtherObjects
		}
		problems, err := view.Compare(old.Migration, old.Node, converted.Node)
		if err != nil {
			return err
		}
		for _, problem := range problems {
			if problem.Severity == report.Error {
				return errors.New(placeholder.Restore(problem.Message))
			}
		}
	}
	return nil
}
