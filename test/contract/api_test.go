package contract

import (
	"fmt"
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"golang.org/x/mod/modfile"

	"github.com/capz-doctor/capz-doctor/internal/cli"
	"github.com/capz-doctor/capz-doctor/internal/diagnosis/code"
)

const module = "github.com/capz-doctor/capz-doctor/"

func holdListing(t *testing.T, name string, lines []string) {
	t.Helper()
	path := filepath.Join(root, "api", name)
	slices.Sort(lines)
	if os.Getenv("UPDATE") == "1" {
		write(t, path, strings.Join(lines, "\n")+"\n")
	}
	if diff := cmp.Diff(strings.Split(strings.TrimSuffix(read(t, path), "\n"), "\n"), lines); diff != "" {
		t.Errorf("api/%s differs from the code. A line that goes or changes breaks users; otherwise run make generate.\n%s", name, diff)
	}
}

func goList(t *testing.T, args ...string) []string {
	t.Helper()
	// go test does not see what go list reads, and would reuse a stale result.
	for _, folder := range []string{"pkg", "internal"} {
		if err := filepath.WalkDir(filepath.Join(root, folder), func(_ string, _ fs.DirEntry, err error) error { return err }); err != nil {
			t.Fatal(err)
		}
	}
	cmd := exec.Command("go", append([]string{"list"}, args...)...)
	cmd.Dir, cmd.Stderr = root, os.Stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatal(err)
	}
	return strings.Split(strings.TrimSpace(string(out)), "\n")
}

func publicPackages(t *testing.T) map[string]*types.Package {
	t.Helper()
	exports := map[string]string{}
	for _, line := range goList(t, "-export", "-f", "{{.ImportPath}} {{.Export}}", "./pkg/...") {
		path, file, _ := strings.Cut(line, " ")
		exports[path] = file
	}
	loader := importer.ForCompiler(token.NewFileSet(), "gc", func(path string) (io.ReadCloser, error) { return os.Open(exports[path]) })
	packages := map[string]*types.Package{}
	for path := range exports {
		pkg, err := loader.Import(path)
		if err != nil {
			t.Fatal(err)
		}
		packages[strings.TrimPrefix(path, module)] = pkg
	}
	return packages
}

func describe(object types.Object) []string {
	qualify := func(p *types.Package) string {
		if p == object.Pkg() {
			return ""
		}
		return strings.TrimPrefix(p.Path(), module)
	}
	switch object := object.(type) {
	case *types.Const:
		return []string{types.ObjectString(object, qualify) + " = " + object.Val().ExactString()}
	case *types.TypeName:
		lines := []string{types.ObjectString(object, qualify)}
		if fields, ok := object.Type().Underlying().(*types.Struct); ok && !object.IsAlias() {
			lines[0] = "type " + object.Name() + " struct"
			for i := range fields.NumFields() {
				if f := fields.Field(i); f.Exported() {
					name := map[bool]string{true: "embedded", false: f.Name()}[f.Embedded()]
					lines = append(lines, strings.TrimSpace(fmt.Sprintf("%s, %s %s %s", lines[0], name, types.TypeString(f.Type(), qualify), fields.Tag(i))))
				}
			}
		}
		for method := range types.NewMethodSet(types.NewPointer(object.Type())).Methods() {
			if method.Obj().Exported() {
				lines = append(lines, "type "+object.Name()+", "+types.ObjectString(method.Obj(), qualify))
			}
		}
		return lines
	}
	return []string{types.ObjectString(object, qualify)}
}

func TestGoAPIIsAsListed(t *testing.T) {
	var lines []string
	for path, pkg := range publicPackages(t) {
		for _, name := range pkg.Scope().Names() {
			if !token.IsExported(name) {
				continue
			}
			for _, line := range describe(pkg.Scope().Lookup(name)) {
				lines = append(lines, path+": "+line)
				if strings.Contains(line, "internal/") {
					t.Errorf("%s names a type that no other module can: %s", path, line)
				}
			}
		}
	}
	holdListing(t, "go.txt", lines)
}

func TestCommandsAndFlagsAreAsListed(t *testing.T) {
	var lines []string
	var list func(*cobra.Command)
	list = func(cmd *cobra.Command) {
		lines = append(lines, strings.TrimSpace(cmd.CommandPath()+" "+strings.Join(cmd.Aliases, " ")))
		cmd.LocalFlags().VisitAll(func(f *pflag.Flag) {
			line := cmd.CommandPath() + " --" + f.Name
			if f.Shorthand != "" {
				line += " -" + f.Shorthand
			}
			line += fmt.Sprintf(" %s default=%q", f.Value.Type(), f.DefValue)
			if f.NoOptDefVal != "" && f.Value.Type() != "bool" {
				line += fmt.Sprintf(" alone=%q", f.NoOptDefVal)
			}
			lines = append(lines, line)
		})
		for _, child := range cmd.Commands() {
			list(child)
		}
	}
	commands := cli.Commands()
	commands.InitDefaultCompletionCmd()
	list(commands)
	holdListing(t, "cli.txt", lines)
}

func TestFindingCodesAreAsListed(t *testing.T) {
	holdListing(t, "codes.txt", slices.Clone(code.All()))
}

func TestPublicPackagesImportNoClient(t *testing.T) {
	client := regexp.MustCompile(`^(k8s.io/client-go|sigs.k8s.io/(controller-runtime|cluster-api)|github.com/Azure)`)
	if found := slices.DeleteFunc(goList(t, "-deps", "./pkg/..."), func(path string) bool { return !client.MatchString(path) }); len(found) > 0 {
		t.Errorf("pkg imports %v", found)
	}
	if !slices.ContainsFunc(goList(t, "-deps", "./cmd/..."), client.MatchString) {
		t.Error("the pattern finds no client even in the command")
	}
}

// go install refuses a module that has either directive.
func TestModuleHasNoReplace(t *testing.T) {
	file, err := modfile.Parse("go.mod", []byte(read(t, root, "go.mod")), nil)
	if err != nil {
		t.Fatal(err)
	}
	if len(file.Replace)+len(file.Exclude) > 0 {
		t.Errorf("go.mod has %d replace and %d exclude directives", len(file.Replace), len(file.Exclude))
	}
}
