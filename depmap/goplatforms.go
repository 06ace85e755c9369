package depmap

import (
	"go/build/constraint"
	"path"
	"slices"
	"strings"
	"sync"
)

const (
	goSystems       = "linux darwin windows freebsd netbsd openbsd dragonfly solaris illumos aix android ios plan9 js wasip1 zos hurd nacl"
	goArchitectures = "amd64 arm64 386 arm wasm riscv64 loong64 ppc64 ppc64le s390x mips mipsle mips64 mips64le sparc64"
)

// goPlatforms has at most 64 entries: each system on its usual processors, and Linux on all.
var goPlatforms = sync.OnceValue(func() (platforms [][2]string) {
	for i, system := range strings.Fields(goSystems) {
		architectures := []string{"amd64", "arm64", "386", "arm"}
		switch {
		case i == 0:
			architectures = slices.DeleteFunc(strings.Fields(goArchitectures), func(a string) bool { return a == "wasm" })
		case system == "js" || system == "wasip1":
			architectures = []string{"wasm"}
		case system == "aix":
			architectures = []string{"ppc64"}
		case system == "zos":
			architectures = []string{"s390x"}
		case strings.HasSuffix(system, "bsd"):
			architectures = append(architectures, "riscv64")
		case system != "windows" && system != "plan9":
			architectures = architectures[:2]
		}
		for _, architecture := range architectures {
			platforms = append(platforms, [2]string{system, architecture})
		}
	}
	return platforms
})

// platformsOf returns a bit for each platform on which some choice of tags builds the file.
func platformsOf(file string, header []byte) (mask uint64) {
	isPlatform := func(list, tag string) bool { return strings.Contains(" "+list+" ", " "+tag+" ") }
	var conditions []constraint.Expr
	parts := strings.Split(strings.TrimSuffix(strings.TrimSuffix(path.Base(file), ".go"), "_test"), "_")[1:]
	for _, list := range []string{goArchitectures, goSystems} {
		if last := len(parts) - 1; last >= 0 && isPlatform(list, parts[last]) {
			conditions, parts = append(conditions, &constraint.TagExpr{Tag: parts[last]}), parts[:last]
		}
	}
	for line := range strings.Lines(string(header)) {
		if line = strings.TrimSpace(line); constraint.IsGoBuild(line) || constraint.IsPlusBuild(line) {
			if expr, err := constraint.Parse(line); err == nil {
				conditions = append(conditions, expr)
			}
		}
	}
	for bit, platform := range goPlatforms() {
		system := platform[0]
		var canBe func(expr constraint.Expr, want bool) bool
		canBe = func(expr constraint.Expr, want bool) bool {
			switch e := expr.(type) {
			case *constraint.NotExpr:
				return canBe(e.X, !want)
			case *constraint.AndExpr:
				return want && canBe(e.X, true) && canBe(e.Y, true) || !want && (canBe(e.X, false) || canBe(e.Y, false))
			case *constraint.OrExpr:
				return !want && canBe(e.X, false) && canBe(e.Y, false) || want && (canBe(e.X, true) || canBe(e.Y, true))
			case *constraint.TagExpr:
				if e.Tag == "unix" {
					return want != isPlatform("windows plan9 js wasip1 zos nacl", system)
				}
				if e.Tag == "ignore" || isPlatform(goSystems, e.Tag) || isPlatform(goArchitectures, e.Tag) {
					return want == (e.Tag == system || e.Tag == platform[1] || isPlatform("android/linux ios/darwin illumos/solaris", system+"/"+e.Tag))
				}
			}
			return true // any other tag is the builder's to choose
		}
		if !slices.ContainsFunc(conditions, func(expr constraint.Expr) bool { return !canBe(expr, true) }) {
			mask |= 1 << bit
		}
	}
	return mask
}
