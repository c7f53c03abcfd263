package render

import (
	"bytes"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/olekukonko/tablewriter"
	"github.com/olekukonko/tablewriter/renderer"
	"github.com/olekukonko/tablewriter/tw"
)

// The tables fill defaultColumns where the width is not known, and never fewer than leastColumns.
const defaultColumns, leastColumns = 100, 80

// The colours, as SGR parameters.
const (
	uncoloured = ""
	bold       = "1"
	red        = "1;31"
	green      = "32"
	yellow     = "1;33"
	cyan       = "36"
)

// screen writes text for a terminal. Everything goes through Plain, and only then gets its colour.
type screen struct {
	bytes.Buffer
	colour  bool
	columns int
}

func (s *screen) paint(colour, text string) string {
	if !s.colour || colour == uncoloured {
		return text
	}
	return "\x1b[" + colour + "m" + text + "\x1b[0m"
}

// blank ends a paragraph.
func (s *screen) blank() {
	if s.Len() > 0 && !bytes.HasSuffix(s.Bytes(), []byte("\n\n")) {
		s.WriteByte('\n')
	}
}

// say writes a label and its text, with later lines hanging under the text.
func (s *screen) say(colour, label, text string) {
	label = Plain(label)
	hang := min(len(label), len(label)-len(strings.TrimLeft(label, " "))+7)
	for i, line := range wrap(strings.Fields(Plain(text)), s.columns-len(label), s.columns-hang) {
		if i > 0 {
			s.WriteString(strings.Repeat(" ", hang) + line + "\n")
		} else {
			s.WriteString(s.paint(colour, label) + line + "\n")
		}
	}
}

// paragraph writes text in one colour.
func (s *screen) paragraph(colour, text string) {
	s.WriteString(s.paint(colour, strings.Join(wrap(strings.Fields(Plain(text)), s.columns, s.columns), "\n")) + "\n")
}

// command writes a command on one line, however long, so that it can be copied.
func (s *screen) command(indent int, command string) {
	s.WriteString(strings.Repeat(" ", indent) + s.paint(cyan, Plain(command)) + "\n")
}

// wrap fills lines with words. A word that is too long gets a line of its own.
func wrap(fields []string, first, rest int) []string {
	lines, width := []string{""}, first
	for _, word := range fields {
		switch last := &lines[len(lines)-1]; {
		case *last == "":
			*last = word
		case utf8.RuneCountInString(*last)+1+utf8.RuneCountInString(word) <= width:
			*last += " " + word
		default:
			lines, width = append(lines, word), rest
		}
	}
	return lines
}

// Wrap fills lines of the tables' width, for other commands' prose.
func Wrap(text, indent string) string {
	width := defaultColumns - len(indent)
	return indent + strings.Join(wrap(strings.Fields(Plain(text)), width, width), "\n"+indent)
}

// table writes aligned rows. Where they are too wide, the cells from column
// spill on go on a line of their own under their row.
func (s *screen) table(rows [][]string, spill int) {
	if lines := Align(rows); s.fit(0, lines) {
		s.WriteString(strings.Join(lines, "\n") + "\n")
		return
	}
	for i, line := range Align(mapped(rows, func(row []string) []string { return row[:spill] })) {
		s.WriteString(line + "\n")
		if rest := strings.Join(rows[i][spill:], " -> "); i > 0 && strings.Trim(rest, " ->") != "" {
			s.say(uncoloured, "    ", rest)
		}
	}
}

func (s *screen) fit(margin int, lines []string) bool {
	return !slices.ContainsFunc(lines, func(line string) bool { return margin+utf8.RuneCountInString(line) > s.columns })
}

// Align returns one line for each row, with the columns lined up.
func Align(rows [][]string) []string {
	var out bytes.Buffer
	table := tablewriter.NewTable(&out,
		tablewriter.WithRenderer(renderer.NewBlueprint(tw.Rendition{
			Borders: tw.BorderNone, Settings: tw.Settings{Separators: tw.SeparatorsNone, Lines: tw.LinesNone},
		})),
		tablewriter.WithPadding(tw.Padding{Right: "  ", Overwrite: true}),
		tablewriter.WithRowAutoWrap(tw.WrapNone), tablewriter.WithRowAlignment(tw.AlignLeft))
	for _, row := range rows {
		cells := make([]string, len(row))
		for i, cell := range row {
			cells[i] = Plain(cell)
		}
		_ = table.Append(cells) // strings always convert
	}
	_ = table.Render() // a buffer takes every write
	lines := strings.Split(strings.TrimSuffix(out.String(), "\n"), "\n")
	for i, line := range lines {
		lines[i] = strings.TrimRight(line, " ")
	}
	return lines
}
