package ways

import (
	"context"
	"encoding/binary"
	"hash/crc32"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unsafe"

	"github.com/git-know/git-know/internal/safefile"
)

// A stamp tells whether a file or a directory has changed.
type stamp struct {
	path string
	safefile.Stamp
}

func stampOf(path string) stamp { return stamp{path, safefile.Stat(path)} }

// Open is Load for a hook: it reads one cache file, and no way's file unless one has changed.
func Open(ctx context.Context, place Place) (*Catalog, error) {
	file := filepath.Join(place.Repo.TreeStateDir(), "cache", "ways")
	// The program is part of the key, since it holds the built-in ways and defines the format.
	program, _ := os.Executable()
	key := strings.Join([]string{program, place.Project, place.home, place.userConfig, place.clientConfig}, "\n")
	data, _ := os.ReadFile(file) // a missing cache is a stale one
	c, stamps := decodeCatalog(data, key)
	if c == nil || slices.ContainsFunc(stamps, func(s stamp) bool { return stampOf(s.path) != s }) {
		began := time.Now()
		l := load(place)
		l.watch(program)
		c = l.catalog()
		if !slices.ContainsFunc(l.stamps, func(s stamp) bool { return !s.Settled(began) }) {
			_ = safefile.Write(file, encodeCatalog(c, key, l.stamps), safefile.Private) // without it, the files are read again
		}
	}
	c.Place = place
	return c, c.configure(ctx)
}

func encodeCatalog(c *Catalog, key string, stamps []stamp) []byte {
	out := codec{writing: true}
	out.text(&key)
	out.catalog(c, &stamps)
	return out.sealed()
}

// decodeCatalog returns nil for a cache that is damaged, or has another key.
func decodeCatalog(data []byte, key string) (c *Catalog, stamps []stamp) {
	in, found := unseal(data), ""
	if in.text(&found); found != key {
		return nil, nil
	}
	c = &Catalog{}
	if in.catalog(c, &stamps); in.failed {
		return nil, nil
	}
	return c, stamps
}

// A codec writes values, or reads them back in the same order. JSON and gob
// take longer to decode a hundred ways than a hook has for all of this package.
type codec struct {
	writing bool
	out     []byte
	in      []byte
	failed  bool
}

// sealed returns what was written, with a checksum.
func (c *codec) sealed() []byte {
	return binary.LittleEndian.AppendUint32(c.out, crc32.ChecksumIEEE(c.out))
}

// unseal returns a reader of data, which must not change afterwards.
func unseal(data []byte) *codec {
	end := len(data) - crc32.Size
	if end < 0 || crc32.ChecksumIEEE(data[:end]) != binary.LittleEndian.Uint32(data[end:]) {
		return &codec{failed: true}
	}
	return &codec{in: data[:end]}
}

func number[T ~int | ~int64 | ~uint32](c *codec, values ...*T) {
	for _, value := range values {
		if c.writing {
			c.out = binary.AppendVarint(c.out, int64(*value))
			continue
		}
		n, size := binary.Varint(c.in)
		*value, c.in, c.failed = T(n), c.in[max(size, 0):], c.failed || size <= 0
	}
}

// length codes the number of items that follow, each of at least a byte.
func (c *codec) length(n int) int {
	if number(c, &n); !c.writing && (n < 0 || n > len(c.in)) {
		c.failed = true
		return 0
	}
	return n
}

func (c *codec) text(values ...*string) {
	for _, value := range values {
		if n := c.length(len(*value)); c.writing {
			c.out = append(c.out, *value...)
		} else if n > 0 {
			*value, c.in = unsafe.String(&c.in[0], n), c.in[n:]
		}
	}
}

func (c *codec) real(values ...*float64) {
	for _, value := range values {
		bits := int64(math.Float64bits(*value))
		number(c, &bits)
		*value = math.Float64frombits(uint64(bits))
	}
}

func (c *codec) flag(values ...*bool) {
	for _, value := range values {
		n := 0
		if *value {
			n = 1
		}
		number(c, &n)
		*value = n != 0
	}
}

func list[T any](c *codec, items *[]T, code func(*T)) {
	if n := c.length(len(*items)); !c.writing {
		*items = make([]T, n)
	}
	for i := range *items {
		code(&(*items)[i])
	}
}

func (c *codec) catalog(cat *Catalog, stamps *[]stamp) {
	list(c, stamps, func(s *stamp) {
		c.text(&s.path)
		number(c, &s.Modified, &s.Size)
		number(c, &s.Mode)
	})
	c.real(&cat.Fire, &cat.Floor, &cat.ParentMultiplier, &cat.ParentFloor, &cat.NearMiss, &cat.Backoff)
	c.flag(&cat.Subagents)
	c.text((*string)(&cat.index))
	list(c, &cat.All, func(w *Way) {
		c.text(&w.ID, &w.Root, &w.Path, &w.Off, &w.Title, &w.Description, &w.Vocabulary, &w.ToolEvents, &w.State, &w.Glob, &w.OnlyProject, &w.OnlyWith, &w.Macro)
		for _, p := range []*Pattern{&w.Pattern, &w.Commands, &w.Files, &w.Tool} {
			c.text(&p.Source, &p.needs)
		}
		c.flag(&w.IsCheck, &w.Strict, &w.Gate, &w.Postcheck)
		c.real(&w.Threshold, &w.Refire)
		number(c, &w.RefireTokens, &w.Stages)
		number(c, &w.Scope)
	})
}
