package sourcetree

import (
	"go/ast"
	"go/token"
	"regexp"
	"strings"
)

var (
	pureFunction = regexp.MustCompile(`^(` + strings.Join([]string{
		`\.(len|cap|make|new|append|min|max|string|bool|any|byte|rune|u?int\d*|float\d+)`,
		`(strings|strconv|k8s\.io/utils/ptr|go\.opentelemetry\.io/otel/attribute|` + teleDir + `)\.\w+`,
		`(errors|github\.com/pkg/errors)\.(New|Errorf|Wrapf?|Is|Cause)`,
		`fmt\.(Sprint(f|ln)?|Errorf)`,
		`time\.(Now|Since|Duration)`,
		`reflect\.(DeepEqual|TypeOf)`,
		`github\.com/google/go-cmp/cmp\.(Diff|Equal)`,
		`github\.com/Azure/azure-sdk-for-go/sdk/azcore/arm\.ParseResourceID`,
		`k8s\.io/klog\.K(Obj|Ref|ObjSlice)`,
		`sigs\.k8s\.io/controller-runtime/pkg/client\.ObjectKeyFromObject`,
	}, "|") + `)$`)
	// getter judges, by its name, a method without arguments whose source is out of reach.
	getter = regexp.MustCompile(`^((Get|Is|Has)[A-Z]\w*|String|Error|Len|Enabled|Location|Name|Namespace|(Cluster|Resource|ResourceGroup)Name|(Node)?ResourceGroup|(Subscription|Provider|Instance)ID)$`)
)

// isPure reports whether evaluating an expression changes nothing. It reports false where it cannot tell.
func (f *file) isPure(e ast.Expr) bool { return f.changesNothing(e) }

func (f *file) changesNothing(root ast.Node) bool {
	pure := true
	ast.Inspect(root, func(n ast.Node) bool {
		if !pure || f.isNoise(n) {
			return false
		}
		switch n := n.(type) {
		case *ast.FuncLit, *ast.GoStmt, *ast.SendStmt:
			pure = false
		case *ast.UnaryExpr:
			pure = n.Op != token.ARROW
		case *ast.CallExpr:
			pure = f.isPureCall(n)
		default:
			targets, _ := assignment(n)
			pure = all(targets, f.isScratch)
		}
		return pure
	})
	return pure
}

// isScratch reports whether a write stays inside its function.
func (f *file) isScratch(target ast.Expr) bool {
	if id, ok := target.(*ast.Ident); ok {
		_, isLocal := f.local(id)
		return isLocal || id.Name == "_"
	}
	root, steps := f.access(target)
	l, _ := f.local(root)
	origin, _, _ := l.origin()
	if call, ok := origin.(*ast.CallExpr); ok {
		s, _ := f.symbol(call.Fun)
		return len(steps) == 1 && s == symbol{name: "make"}
	}
	return len(steps) == 1 && literalOf(origin) != nil
}

func (f *file) isPureCall(call *ast.CallExpr) bool {
	if s, ok := f.symbol(bareType(call.Fun)); ok {
		return pureFunction.MatchString(s.String()) || f.tree.isPureDecl(f.tree.lookup(s))
	}
	if s, ok := f.method(call.Fun); ok && f.tree.lookup(s) != nil {
		return f.tree.isPureDecl(f.tree.lookup(s))
	}
	method, ok := call.Fun.(*ast.SelectorExpr)
	if !ok {
		return false
	}
	if gates, _ := f.symbol(method.X); gates.pkg == featureDir && method.Sel.Name == "Enabled" {
		return true
	}
	return len(call.Args) == 0 && getter.MatchString(method.Sel.Name) || f.isLogger(call)
}

func (t *tree) isPureDecl(d *decl) bool {
	if d == nil || d.twice {
		return false
	}
	if d.kind != token.FUNC || d.fn.Body == nil {
		return d.kind == token.TYPE
	}
	if pure, ok := t.pure[d]; ok {
		return pure
	}
	t.pure[d] = false // ends recursion
	t.pure[d] = d.file.changesNothing(d.fn.Body)
	return t.pure[d]
}
