package view

import (
	"strings"
	"unicode/utf8"

	"github.com/capi-migrate/capi-migrate/internal/run/output"
	"github.com/capi-migrate/capi-migrate/report"
)

// table aligns columns across the free lines between its rows, and across colour, which text/tabwriter cannot.
type table []row

// row has either cells or a free line.
type row struct {
	cells []string
	line  string
	// color colours the second cell.
	color report.Severity
	// remark follows the last column.
	remark string
}

func (t table) write(p *printer) {
	widths := map[int]int{}
	for _, r := range t {
		for i, cell := range r.cells {
			widths[i] = max(widths[i], utf8.RuneCountInString(cell))
		}
	}
	for _, r := range t {
		line := r.line
		for i, cell := range r.cells {
			padding := strings.Repeat(" ", widths[i]-utf8.RuneCountInString(cell)+2)
			if i == 1 && r.color != "" {
				cell = output.Paint(cell, r.color, p.Options)
			}
			line += cell + padding
		}
		for i := len(r.cells); i < len(widths); i++ {
			line += strings.Repeat(" ", widths[i]+2)
		}
		p.linef("  %s", strings.TrimRight(line+r.remark, " "))
	}
}
