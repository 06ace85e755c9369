package main

import (
	"fmt"
	"go/types"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/go/packages"
)

const modulePath = "github.com/git-know/git-know/"

func TestPromisedGoAPI(t *testing.T) {
	config := &packages.Config{Mode: packages.NeedName | packages.NeedTypes, Dir: "../.."}
	loaded, err := packages.Load(config, "./gitstore", "./snapshot", "./depmap", "./hooks")
	if err != nil || packages.PrintErrors(loaded) > 0 {
		t.Fatalf("loading the packages: %v", err)
	}
	var exported []types.Object
	for _, pkg := range loaded {
		for _, name := range pkg.Types.Scope().Names() {
			if object := pkg.Types.Scope().Lookup(name); object.Exported() {
				exported = append(exported, object)
			}
		}
	}
	names := nameTypes(exported, promised(t, "api"))
	var offered []string
	for _, object := range exported {
		lines := names.describe(object)
		if *renewPromises {
			lines = usable(lines)
		}
		offered = append(offered, lines...)
	}
	keepsPromises(t, "api", offered)
}

func holdsInternal(line string) bool { return strings.Contains(line, modulePath+"internal/") }

// usable leaves out what no outside program can use: a name whose signature holds an internal type,
// and the whole of a struct with such a field.
func usable(lines []string) []string {
	if slices.ContainsFunc(lines, func(line string) bool { return strings.HasPrefix(line, "field ") && holdsInternal(line) }) {
		return nil
	}
	return slices.DeleteFunc(lines, holdsInternal)
}

func qualified(object types.Object) string { return object.Pkg().Name() + "." + object.Name() }

// typeNames has the name by which a caller knows each type, wherever it is declared.
// So a type may move, if it leaves an alias behind.
type typeNames map[*types.TypeName]string

func nameTypes(exported []types.Object, promises []string) typeNames {
	names := typeNames{}
	for _, object := range exported {
		_, isType := object.(*types.TypeName)
		named, isNamed := types.Unalias(object.Type()).(*types.Named)
		if !isType || !isNamed {
			continue
		}
		released := slices.Contains(promises, "type "+qualified(object))
		if released || names[named.Obj()] == "" {
			names[named.Obj()] = qualified(object)
		}
	}
	return names
}

// describe lists all that a caller can rely on in an exported name.
func (n typeNames) describe(object types.Object) []string {
	name := qualified(object)
	switch object := object.(type) {
	case *types.Const:
		return []string{fmt.Sprintf("const %s %s = %s", name, n.spell(object.Type()), object.Val().ExactString())}
	case *types.Func:
		return []string{"func " + name + n.signature(object.Signature())}
	case *types.Var:
		return []string{"var " + name + " " + n.spell(object.Type())}
	}
	return n.describeType(name, types.Unalias(object.Type()))
}

func (n typeNames) describeType(name string, typ types.Type) []string {
	lines := []string{"type " + name}
	if types.Comparable(typ) {
		lines = append(lines, "type "+name+" is comparable")
	}
	if structure, isStruct := typ.Underlying().(*types.Struct); isStruct {
		lines = append(lines, n.fields(name, typ, structure)...)
	} else {
		lines = append(lines, "type "+name+" "+n.spell(typ.Underlying()))
	}
	for receiver, typ := range map[string]types.Type{name: typ, "*" + name: types.NewPointer(typ)} {
		for method := range types.NewMethodSet(typ).Methods() {
			if f := method.Obj().(*types.Func); f.Exported() {
				lines = append(lines, "func ("+receiver+") "+f.Name()+n.signature(f.Signature()))
			}
		}
	}
	return lines
}

// fields lists the exported fields of a struct, and those that embedding promotes into outer.
func (n typeNames) fields(name string, outer types.Type, structure *types.Struct) (lines []string) {
	for i := range structure.NumFields() {
		field := structure.Field(i)
		reached, _, _ := types.LookupFieldOrMethod(outer, true, field.Pkg(), field.Name())
		if field.Exported() && reached == field {
			line := "field " + name + "." + field.Name() + " " + n.spell(field.Type())
			lines = append(lines, line)
			if tag := structure.Tag(i); tag != "" {
				lines = append(lines, line+" "+tag)
			}
		}
		if inner, isStruct := field.Type().Underlying().(*types.Struct); isStruct && field.Embedded() {
			lines = append(lines, n.fields(name, outer, inner)...)
		}
	}
	return lines
}

// spell writes a type without its aliases, or the names of parameters, which mean nothing to a caller.
func (n typeNames) spell(typ types.Type) string {
	switch typ := types.Unalias(typ).(type) {
	case *types.Named:
		name := n[typ.Obj()]
		if name == "" {
			name, _, _ = strings.Cut(typ.String(), "[")
		}
		for argument := range typ.TypeArgs().Types() {
			name += "[" + n.spell(argument) + "]"
		}
		return name
	case *types.Pointer:
		return "*" + n.spell(typ.Elem())
	case *types.Slice:
		return "[]" + n.spell(typ.Elem())
	case *types.Map:
		return "map[" + n.spell(typ.Key()) + "]" + n.spell(typ.Elem())
	case *types.Signature:
		return "func" + n.signature(typ)
	default:
		return typ.String()
	}
}

func (n typeNames) signature(f *types.Signature) string {
	list := func(tuple *types.Tuple) (spelt []string) {
		for v := range tuple.Variables() {
			spelt = append(spelt, n.spell(v.Type()))
		}
		return spelt
	}
	parameters := list(f.Params())
	if last := len(parameters) - 1; f.Variadic() {
		parameters[last] = "..." + strings.TrimPrefix(parameters[last], "[]")
	}
	return "(" + strings.Join(parameters, ", ") + ") (" + strings.Join(list(f.Results()), ", ") + ")"
}
