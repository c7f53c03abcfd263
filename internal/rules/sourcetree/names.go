package sourcetree

import (
	"go/ast"
	"go/token"
	"go/types"
	"path"
	"regexp"
	"strconv"
	"strings"
)

// Names are resolved by syntax alone. Type checking would need CAPZ's
// dependencies, and what it makes of missing ones differs by Go version.

// symbol is a package-level name, whatever alias it was written with.
type symbol struct {
	// pkg is a folder if inTree, else an import path, or empty for a predeclared name.
	pkg, name string
	inTree    bool
}

func (s symbol) String() string { return s.pkg + "." + s.name }

func inTree(dir, name string) symbol { return symbol{pkg: dir, name: name, inTree: true} }

func (t *tree) lookup(s symbol) *decl {
	if !s.inTree {
		return nil
	}
	return t.pkg(s.pkg).decls[s.name]
}

// local identifies a parameter, or a name declared in a function.
type local struct {
	name string
	decl ast.Node
}

// local returns the local that an expression names.
//
//nolint:staticcheck // The parser's resolution errs only on the keys of struct literals, which callers leave out.
func (f *file) local(e ast.Expr) (local, bool) {
	id, ok := ast.Unparen(e).(*ast.Ident)
	if !ok || id.Obj == nil || f.syntax.Scope.Lookup(id.Name) == id.Obj {
		return local{}, false
	}
	node, _ := id.Obj.Decl.(ast.Node)
	return local{name: id.Name, decl: node}, true
}

// origin returns the expression that a local is declared with, and which of its results it takes.
func (l local) origin() (e ast.Expr, result, results int) {
	names, values := assignment(l.decl)
	for i, name := range names {
		if id, ok := name.(*ast.Ident); !ok || id.Name != l.name {
			continue
		}
		if len(values) == len(names) {
			return values[i], 0, 1
		}
		if len(values) == 1 {
			return values[0], i, len(names)
		}
	}
	return nil, 0, 0
}

// declaredType returns the type that a local's declaration spells out, or nil.
func (l local) declaredType() ast.Expr {
	switch d := l.decl.(type) {
	case *ast.Field:
		return d.Type
	case *ast.ValueSpec:
		if d.Type != nil {
			return d.Type
		}
	}
	origin, _, _ := l.origin()
	if literal := literalOf(origin); literal != nil {
		return literal.Type
	}
	return nil
}

func (l local) isParameter() bool {
	_, ok := l.decl.(*ast.Field)
	return ok
}

// assignment returns what a node writes to, and the values if it has any.
func assignment(n ast.Node) (targets, values []ast.Expr) {
	switch n := n.(type) {
	case *ast.AssignStmt:
		return n.Lhs, n.Rhs
	case *ast.IncDecStmt:
		return []ast.Expr{n.X}, nil
	case *ast.RangeStmt:
		for _, target := range []ast.Expr{n.Key, n.Value} {
			if target != nil {
				targets = append(targets, target)
			}
		}
	case *ast.ValueSpec:
		for _, name := range n.Names {
			targets = append(targets, name)
		}
		return targets, n.Values
	}
	return targets, nil
}

// literalOf returns the composite literal in T{} or &T{}, or nil.
func literalOf(e ast.Expr) *ast.CompositeLit {
	if address, ok := ast.Unparen(e).(*ast.UnaryExpr); ok && address.Op == token.AND {
		e = address.X
	}
	literal, _ := ast.Unparen(e).(*ast.CompositeLit)
	return literal
}

// keyed splits an element of a literal into its field's name and its value.
func keyed(n ast.Node) (string, ast.Expr) {
	if pair, ok := n.(*ast.KeyValueExpr); ok {
		if key, ok := pair.Key.(*ast.Ident); ok {
			return key.Name, pair.Value
		}
	}
	return "", nil
}

// access splits an expression such as &a.b[i].c into its root, a, and the
// steps from there: "b", "" and "c".
func (f *file) access(e ast.Expr) (root ast.Expr, steps []string) {
	step := func(from ast.Expr, name string) (ast.Expr, []string) {
		root, steps := f.access(from)
		return root, append(steps, name)
	}
	switch x := ast.Unparen(e).(type) {
	case *ast.SelectorExpr:
		if _, qualified := f.symbol(x); !qualified {
			return step(x.X, x.Sel.Name)
		}
	case *ast.IndexExpr:
		return step(x.X, "")
	case *ast.SliceExpr:
		return step(x.X, "")
	case *ast.StarExpr:
		return f.access(x.X)
	case *ast.UnaryExpr:
		if x.Op == token.AND {
			return f.access(x.X)
		}
	}
	return ast.Unparen(e), nil
}

// symbol returns the package-level name that an expression is.
func (f *file) symbol(e ast.Expr) (symbol, bool) {
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		if _, isLocal := f.local(e); isLocal {
			return symbol{}, false
		}
		if f.pkg.decls[e.Name] == nil && (e.Name == "_" || types.Universe.Lookup(e.Name) != nil) {
			return symbol{name: e.Name}, true
		}
		return inTree(f.pkg.dir, e.Name), true
	case *ast.SelectorExpr:
		qualifier, ok := e.X.(*ast.Ident)
		if _, isLocal := f.local(e.X); !ok || isLocal || f.pkg.decls[qualifier.Name] != nil {
			return symbol{}, false
		}
		s, ok := f.imported(qualifier.Name)
		s.name = e.Sel.Name
		return s, ok
	}
	return symbol{}, false
}

// decl returns the declaration in the tree that an expression names, or nil.
func (f *file) decl(e ast.Expr) *decl {
	s, _ := f.symbol(e)
	return f.tree.lookup(s)
}

// method resolves x.M where x is a local whose type is spelled out and in the tree.
func (f *file) method(e ast.Expr) (symbol, bool) {
	selector, ok := ast.Unparen(e).(*ast.SelectorExpr)
	if !ok {
		return symbol{}, false
	}
	receiver, _ := f.local(selector.X)
	s, _ := f.symbol(bareType(receiver.declaredType()))
	s.name += "." + selector.Sel.Name
	return s, s.inTree
}

// majorVersion is left out of import paths, since updating a library is not a change of logic.
var majorVersion = regexp.MustCompile(`/v([2-9]|[1-9]\d+)(/|$)`)

// imported returns the package that a qualifier stands for.
func (f *file) imported(qualifier string) (symbol, bool) {
	var unnamed []symbol
	for _, spec := range f.syntax.Imports {
		written, _ := strconv.Unquote(spec.Path.Value)
		s := symbol{pkg: strings.TrimSuffix(majorVersion.ReplaceAllString(written, "/"), "/")}
		if dir, ok := strings.CutPrefix(written, f.tree.goMod.Module.Mod.Path+"/"); ok {
			s = inTree(dir, "")
		}
		switch {
		case spec.Name != nil:
			if spec.Name.Name == qualifier {
				return s, true
			}
		case path.Base(written) == qualifier, path.Base(s.pkg) == qualifier:
			return s, true
		case s.inTree:
			unnamed = append(unnamed, s)
		}
	}
	// A package's name may differ from its folder's.
	for _, s := range unnamed {
		if f.tree.pkg(s.pkg).name == qualifier {
			return s, true
		}
	}
	return symbol{}, false
}
