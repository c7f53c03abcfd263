package sourcetree

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"go/ast"
	"go/token"
	"regexp"
	"strings"
)

// hasher writes a function in a normal form, for hashing. The form is this
// package's own, and not go/printer's or ast.Print's, so that it is the same
// under every Go version. Any change to it changes the recorded fingerprints.
type hasher struct {
	out  strings.Builder
	file *file
	// cut holds the nodes outside the watched part, and slots names those that are data.
	cut     map[ast.Node]bool
	slots   map[ast.Node]slot
	locals  map[local]int
	inlined map[*decl]int
	// helpers holds the tree's names that it uses and that may be functions.
	helpers []symbol
}

// hashFunction returns a function's fingerprint and the helpers that it rests on.
func hashFunction(d *decl, cut map[ast.Node]bool, slots map[ast.Node]slot) (string, []symbol) {
	h := &hasher{file: d.file, cut: cut, slots: slots, locals: map[local]int{}, inlined: map[*decl]int{}}
	h.fields("receiver", d.fn.Recv)
	h.node(d.fn.Type)
	if d.fn.Body != nil {
		h.node(d.fn.Body)
	}
	sum := sha256.Sum256([]byte(h.out.String()))
	return hex.EncodeToString(sum[:8]), h.helpers
}

func (h *hasher) word(words ...any) { fmt.Fprintln(&h.out, words...) }

// group writes nodes whose position matters, so an absent one leaves a mark.
func (h *hasher) group(label string, nodes ...ast.Node) {
	h.word("(", label)
	for _, n := range nodes {
		h.node(n)
		h.word(",")
	}
	h.word(")")
}

func (h *hasher) list(label string, expressions []ast.Expr) {
	h.word("(", label)
	for _, e := range expressions {
		h.node(e)
	}
	h.word(")")
}

func (h *hasher) node(n ast.Node) {
	if n == nil {
		return
	}
	ast.Inspect(n, func(n ast.Node) bool {
		if n == nil {
			h.word(")")
			return false
		}
		if h.cut[n] || h.statement(n) || h.expression(n) {
			return false
		}
		h.word("(", fmt.Sprintf("%T", n), operator(n))
		return true
	})
}

// operator returns what a node holds besides its children.
func operator(n ast.Node) string {
	switch n := n.(type) {
	case *ast.BinaryExpr:
		return n.Op.String()
	case *ast.UnaryExpr:
		return n.Op.String()
	case *ast.IncDecStmt:
		return n.Tok.String()
	case *ast.BranchStmt:
		return n.Tok.String()
	case *ast.ChanType:
		return fmt.Sprint(int(n.Dir))
	}
	return ""
}

// statement writes the statements that need more than their children in order.
func (h *hasher) statement(n ast.Node) bool {
	if _, isBlock := n.(*ast.BlockStmt); !isBlock && h.file.isNoise(n) {
		return true
	}
	switch n := n.(type) {
	case *ast.CommentGroup:
	case *ast.DeclStmt:
		if group, ok := n.Decl.(*ast.GenDecl); ok {
			for _, spec := range group.Specs {
				h.node(spec)
			}
		}
	case *ast.ValueSpec:
		if n.Type != nil {
			h.group("var", n.Type)
		}
		h.assign(token.DEFINE, n)
	case *ast.AssignStmt:
		h.assign(n.Tok, n)
	case *ast.IfStmt:
		otherwise := n.Else
		if h.file.isNoise(otherwise) {
			otherwise = nil
		}
		h.group("if", n.Init, n.Cond, n.Body, otherwise)
	case *ast.ForStmt:
		h.group("for", n.Init, n.Cond, n.Post, n.Body)
	case *ast.RangeStmt:
		h.group("range"+n.Tok.String(), n.Key, n.Value, n.X, n.Body)
	default:
		return false
	}
	return true
}

func (h *hasher) assign(operator token.Token, n ast.Node) {
	targets, values := assignment(n)
	h.list(operator.String(), targets)
	h.list("values", values)
}

// expression writes the expressions that need more than their children in order.
func (h *hasher) expression(n ast.Node) bool {
	e, ok := n.(ast.Expr)
	if !ok {
		return false
	}
	if name, ok := h.slots[e]; ok {
		h.word("data", name)
		return true
	}
	if v := h.file.value(e); v != nil {
		h.word("value", v.ExactString())
		return true
	}
	switch e := e.(type) {
	case *ast.ParenExpr:
		h.node(e.X)
	case *ast.Ident, *ast.SelectorExpr:
		h.name(e)
	case *ast.CallExpr:
		h.call(e)
	case *ast.CompositeLit:
		h.literal(e)
	case *ast.SliceExpr:
		h.group("slice", e.X, e.Low, e.High, e.Max)
	case *ast.FuncType:
		h.fields("types", e.TypeParams)
		h.fields("parameters", e.Params)
		h.fields("results", e.Results)
	case *ast.InterfaceType:
		if e.Methods.NumFields() > 0 {
			return false
		}
		h.word("name", "any")
	default:
		return false
	}
	return true
}

func (h *hasher) name(e ast.Expr) {
	if h.file.isContext(e) {
		h.word("context")
	} else if l, ok := h.file.local(e); ok {
		h.word("local", h.number(l))
	} else if s, ok := h.file.symbol(e); ok {
		h.symbol(s)
	} else if selector, ok := e.(*ast.SelectorExpr); ok {
		if method, ok := h.file.method(selector); ok {
			h.helpers = append(h.helpers, method)
		}
		h.group("."+selector.Sel.Name, selector.X)
	}
}

// number names locals in order of appearance, so that renaming one changes nothing.
func (h *hasher) number(l local) int {
	if _, ok := h.locals[l]; !ok {
		h.locals[l] = len(h.locals)
	}
	return h.locals[l]
}

// symbol writes a name, or the definition of a constant or variable that has no plain value.
func (h *hasher) symbol(s symbol) {
	d := h.file.tree.lookup(s)
	if d == nil || d.kind == token.FUNC || d.kind == token.TYPE {
		if s.inTree {
			h.helpers = append(h.helpers, s)
		}
		// Which names are predeclared depends on the Go version, so they are written like the package's own.
		if s.pkg == "" || s.inTree && s.pkg == h.file.pkg.dir {
			h.word("name", s.name)
		} else {
			h.word("name", s)
		}
		return
	}
	if index, ok := h.inlined[d]; ok {
		h.word("again", index)
		return
	}
	h.inlined[d] = len(h.inlined)
	h.word(d.kind, d.twice, h.file.tree.isMutated(d))
	if d.kind == token.CONST && mentions(d.value, "iota") {
		h.word(d.iota)
	}
	user := h.file
	h.file = d.file
	h.group("definition", d.value)
	h.file = user
}

var (
	newError  = regexp.MustCompile(`^((github\.com/pkg/)?errors\.(New|Errorf)|fmt\.Errorf)$`)
	wrapError = regexp.MustCompile(`^github\.com/pkg/errors\.(Wrap|WithMessage)f?$`)
)

// call leaves out contexts and the wording of errors. Wrapping stays distinct,
// since it keeps an error's type and turns nil into nil.
func (h *hasher) call(call *ast.CallExpr) {
	s, _ := h.file.symbol(call.Fun)
	switch {
	case len(call.Args) > 0 && wrapError.MatchString(s.String()) && all(call.Args[1:], h.file.isPure):
		h.group("wrap", call.Args[0])
	case len(call.Args) > 0 && newError.MatchString(s.String()) && all(call.Args, h.file.isPure):
		format, _ := h.file.text(call.Args[0])
		h.word("error", strings.Contains(format, "%w"))
	default:
		nodes := []ast.Node{call.Fun}
		for _, arg := range call.Args {
			if !h.file.isContext(arg) {
				nodes = append(nodes, arg)
			}
		}
		h.group(fmt.Sprint("call ", call.Ellipsis.IsValid()), nodes...)
	}
}

func (h *hasher) literal(literal *ast.CompositeLit) {
	h.group("literal", literal.Type)
	definition := literal.Type
	if d := h.file.decl(definition); d != nil {
		definition = d.value
	}
	_, isMap := definition.(*ast.MapType)
	for _, element := range literal.Elts {
		if field, value := keyed(element); field == "" || isMap {
			h.node(element)
		} else if !h.cut[element] {
			h.group(field+":", value)
		}
	}
	h.word("end")
}

// fields writes a signature's types and numbers its names, used or not.
func (h *hasher) fields(label string, list *ast.FieldList) {
	if list == nil {
		return
	}
	for _, field := range list.List {
		if h.file.isContextType(field.Type) {
			continue
		}
		for i := range max(len(field.Names), 1) {
			l := local{name: fmt.Sprint(i), decl: field}
			if i < len(field.Names) && field.Names[i].Name != "_" {
				l.name = field.Names[i].Name
			}
			h.number(l)
			h.group(label, field.Type)
		}
	}
}
