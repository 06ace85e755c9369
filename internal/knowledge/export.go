package knowledge

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/internal/index"
	"github.com/git-know/git-know/internal/safefile"
)

const (
	articleFolder = "knowledge/"
	manifestName  = ".git-know-export.json"
)

// A manifest says what the last export wrote and the last import took in, which is how a user's changes are told from it.
type manifest struct {
	Files map[string]exportedFile `json:"files"`
}

type exportedFile struct {
	Hash       string      `json:"hash"`
	Imported   string      `json:"imported,omitempty"`   // the hash of the last edit that was imported
	Revision   gitstore.ID `json:"revision,omitempty"`   // of an article
	Uncompiled bool        `json:"uncompiled,omitempty"` // a log that has entries still to compile

	text string
}

// changed reports whether a file has been edited since this repository last wrote it or took it in.
func (f exportedFile) changed(hash string, importedHere map[string]bool) bool {
	if importedHere[f.Imported] {
		return hash != f.Imported
	}
	return hash != f.Hash
}

// importedEdits returns the hashes of the edited files that this repository has taken in. Another may have imported the same tree.
func (b *Base) importedEdits(ctx context.Context) (map[string]bool, error) {
	imports, err := b.receipts(ctx, index.Query{Keys: []string{opImport}})
	imported := map[string]bool{}
	for _, done := range imports {
		maps.Copy(imported, setOf(done.Edits))
	}
	return imported, err
}

func (m manifest) write(root *os.Root) error {
	data, err := json.MarshalIndent(m, "", " ")
	if err != nil {
		return err
	}
	return replaceFile(root, manifestName, append(data, '\n'))
}

func readManifest(root *os.Root) manifest {
	var m manifest
	if data, err := root.ReadFile(manifestName); err != nil || json.Unmarshal(data, &m) != nil || m.Files == nil {
		return manifest{map[string]exportedFile{}} // every file that differs is then the user's
	}
	return m
}

func hashOf(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:8])
}

// Exported is the outcome of [Base.Export].
type Exported struct {
	Written   int      `json:"written"`
	Unchanged int      `json:"unchanged"`
	Removed   []string `json:"removed"` // the pages that have been forgotten
	Kept      []string `json:"kept"`    // the files that the user has changed, which are left as they are
}

// Export writes the base below dir, as Claude Memory Compiler lays it out. It
// overwrites or removes a file only if an export wrote it, and any edit of it has been imported.
func (b *Base) Export(ctx context.Context, dir string) (result Exported, err error) {
	result = Exported{Removed: []string{}, Kept: []string{}}
	files, err := b.files(ctx)
	imported, importsErr := b.importedEdits(ctx)
	if err := errors.Join(err, importsErr); err != nil {
		return result, err
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return result, err
	}
	root, err := os.OpenRoot(dir) // no link inside it can lead a write outside
	if err != nil {
		return result, err
	}
	written := readManifest(root)
	defer func() { err = errors.Join(err, written.write(root), root.Close()) }()
	for _, name := range distinct(slices.Concat(slices.Sorted(maps.Keys(files)), slices.Sorted(maps.Keys(written.Files)))) {
		file, wanted := files[name]
		if !wanted && (path.Ext(name) != ".md" || !fs.ValidPath(name)) { // we wrote no such thing
			continue
		}
		found, readErr := root.ReadFile(name)
		if readErr != nil && !errors.Is(readErr, fs.ErrNotExist) {
			return result, fmt.Errorf("in %s: %w", dir, readErr)
		}
		switch {
		case readErr == nil && wanted && string(found) == file.text:
			result.Unchanged++
		case readErr == nil && written.Files[name].changed(hashOf(found), imported):
			result.Kept = append(result.Kept, name)
			continue
		case wanted:
			result.Written, err = result.Written+1, replaceFile(root, name, []byte(file.text))
		case readErr == nil:
			result.Removed, err = append(result.Removed, name), root.Remove(name)
		}
		if err != nil {
			return result, fmt.Errorf("in %s: %w", dir, err)
		}
		if file.Hash = hashOf([]byte(file.text)); wanted {
			written.Files[name] = file
		} else {
			delete(written.Files, name)
		}
	}
	return result, nil
}

func replaceFile(root *os.Root, name string, data []byte) error {
	temp := path.Join(path.Dir(name), ".know-tmp")
	if err := root.MkdirAll(path.Dir(name), 0o777); err != nil {
		return err
	}
	if err := root.WriteFile(temp, data, safefile.Private); err != nil {
		return err
	}
	return root.Rename(temp, name)
}

// files returns the whole tree, by the paths of its files.
func (b *Base) files(ctx context.Context) (map[string]exportedFile, error) {
	articles, articlesErr := b.Articles(ctx)
	entries, entriesErr := b.entries(ctx, index.Query{})
	h, compiledErr := b.compiled(ctx)
	buildLog, err := b.buildLog(ctx)
	files, logs := map[string]exportedFile{}, map[string][]index.Entry{}
	for _, a := range articles {
		files[articleFolder+a.Path+".md"] = exportedFile{text: a.Markdown(), Revision: a.Entry.ID}
	}
	for _, e := range entries {
		logs[e.Key] = append(logs[e.Key], e)
	}
	for key, entries := range logs {
		files[key+".md"] = exportedFile{text: renderLog(key, entries),
			Uncompiled: slices.ContainsFunc(entries, func(e index.Entry) bool { return h.compiled[e.ID].IsZero() })}
	}
	files[articleFolder+"index.md"] = exportedFile{text: renderIndex(articles, slices.Sorted(maps.Keys(logs)))}
	files[articleFolder+"log.md"] = exportedFile{text: buildLog}
	return files, errors.Join(articlesErr, entriesErr, compiledErr, err)
}
