package depmap

import (
	"bytes"
	"go/ast"
	"go/parser"
	"go/scanner"
	"go/token"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"
)

func golang() language {
	return language{name: "Go", extensions: ".go", scan: scanGo, resolve: resolveGo, byDeclaration: true}
}

// Marks in the names of declarations and of uses.
const (
	member = "." // .Name is a method or a field of any type
	method = ":" // Type:Name is one of a known type
)

func goGroup(dir string) string { return "go:" + dir }

func scanGo(s source) (f facts) {
	// With an error the parser still returns what it understood.
	file, err := parser.ParseFile(token.NewFileSet(), s.path, compact(s.text), 0)
	if err != nil {
		f.Problem = "with Go syntax errors, parsed as far as possible"
	}
	if file == nil || file.Name == nil || file.Name.Name == "" {
		return f
	}
	f.Traits = traits{Package: file.Name.Name, Platforms: platformsOf(s.path, header(s.text))}
	group := goGroup(path.Dir(s.path))
	f.declare(group, packageMark(path.Dir(s.path)))
	for _, decl := range file.Decls {
		declareGo(&f, group, decl)
	}
	for _, spec := range file.Imports {
		importPath, _ := strconv.Unquote(spec.Path.Value) // "" if it is malformed
		r := ref{Spec: importPath}
		if spec.Name != nil {
			r.Kind = spec.Name.Name
		}
		f.Imports = append(f.Imports, r)
	}
	f.Names = nameSet(usedInGo(file))
	return f
}

// compact drops indentation and comment lines, a third of most files, which the
// parser would read a character at a time. Inside a string that does no harm.
func compact(text []byte) []byte {
	out := make([]byte, 0, len(text))
	for line := range bytes.Lines(text) {
		for len(line) > 0 && line[0] == '\t' {
			line = line[1:]
		}
		if !bytes.HasPrefix(line, []byte("//")) || bytes.IndexByte(line, '`') >= 0 || bytes.Contains(line, []byte("*/")) {
			out = append(out, line...)
		}
	}
	return out
}

// header returns what comes before the package clause.
func header(text []byte) []byte {
	var s scanner.Scanner
	s.Init(token.NewFileSet().AddFile("", 1, len(text)), text, nil, 0)
	first, _, _ := s.Scan()
	return text[:max(0, int(first)-1)]
}

// packageMark is declared by every file of the package in dir.
func packageMark(dir string) string {
	if dir == "." || strings.Contains(dir, " ") {
		return wildcard
	}
	return wildcard + path.Base(dir)
}

func declareGo(f *facts, group string, decl ast.Decl) {
	switch decl := decl.(type) {
	case *ast.FuncDecl:
		if decl.Recv != nil {
			f.mark(hasMethods)
			f.declare(group, member+decl.Name.Name)
			for _, receiver := range decl.Recv.List {
				f.declare(group, typeName(receiver.Type)+method+decl.Name.Name)
			}
		} else {
			f.declare(group, decl.Name.Name)
		}
	case *ast.GenDecl:
		ast.Inspect(decl, func(node ast.Node) bool {
			switch node := node.(type) {
			case *ast.TypeSpec:
				f.declare(group, node.Name.Name)
			case *ast.ValueSpec:
				for _, name := range node.Names {
					f.declare(group, name.Name)
				}
			case *ast.Field:
				for _, name := range node.Names {
					f.declare(group, member+name.Name)
				}
			case *ast.FuncType, *ast.FuncLit:
				return false
			}
			return true
		})
	}
}

// usedInGo returns the names that the file uses and does not declare: Name,
// x.Name where x may be a package, Type:Name or x.Type:Name where the syntax
// shows the type, and .Name for any other selector.
// It relies on the parser's own resolution of names, which needs no other file.
func usedInGo(file *ast.File) (names []string) {
	seen, ownFields := map[string]bool{}, []string{"_"}
	for _, ident := range file.Unresolved {
		seen[ident.Name] = true
	}
	ast.Inspect(file, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.SelectorExpr:
			if x, ok := node.X.(*ast.Ident); ok && x.Obj == nil {
				seen[x.Name+"."+node.Sel.Name] = true
			} else if owner := typeOf(node.X, 0); owner != "" {
				seen[owner+method+node.Sel.Name] = true
			} else {
				seen[member+node.Sel.Name] = true
			}
		case *ast.StructType: // including those in functions, such as a test's table
			for _, field := range node.Fields.List {
				for _, name := range field.Names {
					ownFields = append(ownFields, member+name.Name)
				}
			}
		case *ast.CompositeLit: // the parser cannot tell a constant key from a field's name, but these have no fields
			_, isMap := node.Type.(*ast.MapType)
			_, isArray := node.Type.(*ast.ArrayType)
			for _, element := range node.Elts {
				if pair, ok := element.(*ast.KeyValueExpr); ok && (isMap || isArray) {
					if key, ok := pair.Key.(*ast.Ident); ok && key.Obj == nil {
						seen[key.Name] = true
					}
				}
			}
		}
		return true
	})
	for _, name := range ownFields {
		delete(seen, name)
	}
	return slices.Collect(maps.Keys(seen))
}

// typeName returns T or x.T for a type expression that names one, or "".
func typeName(expr ast.Expr) string {
	switch e := expr.(type) {
	case *ast.Ident:
		return e.Name
	case *ast.SelectorExpr:
		return typeName(e.X) + "." + e.Sel.Name
	case *ast.StarExpr:
		return typeName(e.X)
	case *ast.IndexExpr:
		return typeName(e.X)
	case *ast.IndexListExpr:
		return typeName(e.X)
	}
	return ""
}

// typeOf returns the name of a value's type if its declaration shows it, or "".
func typeOf(expr ast.Expr, depth int) string {
	switch e := expr.(type) {
	case *ast.UnaryExpr:
		return typeOf(e.X, depth)
	case *ast.ParenExpr:
		return typeOf(e.X, depth)
	case *ast.CompositeLit:
		return typeName(e.Type)
	case *ast.TypeAssertExpr:
		return typeName(e.Type)
	case *ast.CallExpr: // new(T), and by convention NewT()
		function := typeName(e.Fun)
		if function == "new" && len(e.Args) == 1 {
			return typeName(e.Args[0])
		}
		if qualifier, name, found := strings.Cut(function, "New"); found && isCapital(name) && strings.Count(function, ".") <= 1 &&
			(qualifier == "" || strings.HasSuffix(qualifier, ".")) {
			return qualifier + name
		}
	case *ast.Ident:
		if e.Obj == nil || depth > 3 {
			return ""
		}
		switch decl := e.Obj.Decl.(type) {
		case *ast.Field:
			return typeName(decl.Type)
		case *ast.ValueSpec:
			if decl.Type == nil && len(decl.Values) == 1 && decl.Names[0].Name == e.Name {
				return typeOf(decl.Values[0], depth+1)
			}
			return typeName(decl.Type)
		case *ast.AssignStmt:
			if typeName(decl.Lhs[0]) == e.Name && len(decl.Rhs) > 0 {
				return typeOf(decl.Rhs[0], depth+1)
			}
		}
	}
	return ""
}
