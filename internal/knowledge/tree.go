package knowledge

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/git-know/git-know/internal/plain"
	"github.com/git-know/git-know/internal/redact"
	"github.com/git-know/git-know/internal/text/markdown"
)

const (
	maxLogBytes  = 16 << 20
	maxTreeBytes = 256 << 20
)

var errUnsafeName = errors.New("its name cannot be made a safe path; rename it")

// A tree is an exported base, or one of Claude Memory Compiler's, as it was read.
type tree struct {
	articles []articleFile
	logs     []logFile
	manifest manifest
	ingested map[string]struct{ Hash string } // the other tool's account of what it has compiled
	cited    map[string]bool                  // the logs that articles come from
	skipped  []string
	leftOut  []plain.Omission
}

type articleFile struct {
	Article
	hash string
}

type logFile struct {
	key, hash string
	entries   []string
	modified  time.Time
}

// compiled reports whether the tree's articles already hold a log, so that it is not paid for again.
func (t tree) compiled(log logFile) bool {
	if file, ours := t.manifest.Files[log.key+".md"]; ours {
		return !file.Uncompiled
	}
	for _, name := range []string{strings.TrimPrefix(log.key, dailyFolder), path.Base(log.key)} {
		if state, found := t.ingested[name+".md"]; found {
			return state.Hash == log.hash || t.cited[log.key] && len(state.Hash) != len(log.hash)
		}
	}
	return t.cited[log.key]
}

func hasFolder(dir string, names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		info, err := os.Stat(filepath.Join(dir, name))
		return err == nil && info.IsDir()
	})
}

func readTree(dir string) (t tree, err error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return t, err
	}
	defer func() { err = errors.Join(err, root.Close()) }()
	r := treeReader{files: root.FS(), room: maxTreeBytes, causes: map[string]string{}}
	t.manifest, t.cited = readManifest(root), map[string]bool{}
	var state struct {
		Ingested map[string]struct{ Hash string }
	}
	_ = json.Unmarshal([]byte(r.optional("scripts/state.json")), &state) // without it, the articles' sources decide
	t.ingested = state.Ingested
	folder := strings.TrimSuffix(articleFolder, "/")
	if !hasFolder(dir, folder) && hasFolder(dir, concepts, connections, answers) { // dir is that folder itself
		folder = "."
	}
	summaries := summariesIn(r.optional(path.Join(folder, "index.md"))) // without it, they come from the articles
	r.walk(folder, maxArticleBytes, func(name, text, file string) {
		if name == "index" || name == "log" {
			r.causes[file] = "it is written again from the articles"
			return
		}
		front, body, _ := markdown.SplitFront(text) // an article needs none
		summary := cmp.Or(summaries[strings.ToLower(name)], summaries[strings.ToLower(path.Base(name))])
		a := newArticle(safePath(name, validPath), redact.Text(front), redact.Text(body), redact.Text(summary))
		switch {
		case strings.TrimSpace(text) == "": // Obsidian makes one when a broken link is clicked
			r.causes[file] = "it is empty"
		case a.Path == "":
			r.skip(name+".md", errUnsafeName)
		default:
			if strings.TrimSpace(a.body) == "" { // a record with no text would forget
				a.body += "\n# " + a.Title + "\n"
			}
			t.articles = append(t.articles, articleFile{a, r.hash})
			for _, source := range append(a.Sources(), linksIn(a.body)...) {
				t.cited[pageName(source)] = true
			}
		}
	})
	readLog := func(name, text, file string) {
		key := safePath(dailyFolder+name, validLog)
		info, err := root.Stat(file)
		switch {
		case err != nil:
			r.skip(file, err)
		case key == "":
			r.skip(file, errUnsafeName)
		case slices.ContainsFunc(t.logs, func(log logFile) bool { return log.key == key }):
			r.skip(file, fmt.Errorf("another file is the log %s too; join the two", key))
		default:
			t.logs = append(t.logs, logFile{key, r.hash, entriesIn(redact.Text(text)), info.ModTime()})
		}
	}
	r.walk(path.Clean(dailyFolder), maxLogBytes, readLog)
	if folder != "." { // some keep their logs beside the articles, so that one Obsidian vault has both
		r.walk(path.Join(folder, dailyFolder), maxLogBytes, readLog)
	}
	t.skipped, t.leftOut = r.skipped, r.unread()
	if r.room < 0 {
		return t, fmt.Errorf("%s is over the limit of %d MiB", dir, maxTreeBytes>>20)
	}
	return t, nil
}

// safePath keeps a name if it can, since links use it, and otherwise makes slugs of its parts.
func safePath(name string, valid func(string) bool) string {
	if valid(name) {
		return name
	}
	parts := strings.Split(name, "/")
	for i, part := range parts {
		parts[i] = slugOf(part)
	}
	if name = strings.Join(parts, "/"); valid(name) {
		return name
	}
	return ""
}

type treeReader struct {
	files   fs.FS
	room    int64
	hash    string // of the file that is being visited
	skipped []string
	causes  map[string]string // for each file that was met, why it is left out; "" if it is not
}

// unread names the files that gave nothing, but for those with a fault. Of a folder that is no part of the base, it names only that.
func (r *treeReader) unread() (files []plain.Omission) {
	_ = fs.WalkDir(r.files, ".", func(name string, entry fs.DirEntry, _ error) error { // the first walk has noted each error
		top, _, _ := strings.Cut(name, "/")
		cause, met := r.causes[name]
		_, isPart := r.causes[top]
		switch {
		case name == "." || entry == nil:
		case entry.Name()[0] == '.' && entry.IsDir(): // an editor's settings, or git's
			return fs.SkipDir
		case entry.IsDir() && !isPart:
			files = append(files, plain.Omission{File: name + "/", Cause: "not in knowledge/ or daily/"})
			return fs.SkipDir
		case entry.IsDir(), entry.Name()[0] == '.':
		case !met && !strings.EqualFold(path.Ext(name), ".md"):
			files = append(files, plain.Omission{File: name, Cause: "not Markdown"})
		case !met:
			files = append(files, plain.Omission{File: name, Cause: "not in knowledge/ or daily/"})
		case cause != "":
			files = append(files, plain.Omission{File: name, Cause: cause})
		}
		return nil
	})
	return files
}

// skip notes a file once, though the index is read twice.
func (r *treeReader) skip(name string, err error) {
	r.skipped = distinct(append(r.skipped, plain.Line(name+": "+err.Error())))
}

// walk visits the Markdown files below a folder, by their names within it.
func (r *treeReader) walk(folder string, limit int64, visit func(name, text, file string)) {
	if _, err := fs.Stat(r.files, folder); err != nil {
		return
	}
	_ = fs.WalkDir(r.files, folder, func(name string, entry fs.DirEntry, err error) error { // each error is noted as a skip
		switch hidden := name != folder && strings.HasPrefix(path.Base(name), "."); {
		case err != nil:
			r.skip(name, err)
		case entry.IsDir() && (hidden || name == path.Join(folder, dailyFolder)):
			return fs.SkipDir
		case entry.IsDir():
			r.causes[name] = ""
		case !hidden && strings.EqualFold(path.Ext(name), ".md") && r.room >= 0:
			r.causes[name] = ""
			if text, err := r.read(name, limit); err != nil {
				r.skip(name, err)
			} else {
				visit(strings.TrimPrefix(name[:len(name)-len(".md")], folder+"/"), text, name)
			}
		}
		return nil
	})
}

func (r *treeReader) read(name string, limit int64) (string, error) {
	data, err := plain.ReadFile(r.files, name, limit)
	if err != nil {
		return "", err
	}
	r.room -= int64(len(data))
	r.hash = hashOf(data)
	data, err = plain.Decode(data)
	return plain.Text(string(data)), err
}

// optional returns the text of a file that a tree need not have.
func (r *treeReader) optional(name string) string {
	text, err := plain.ReadText(r.files, name, maxLogBytes)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		r.skip(name, err)
	}
	return text
}

var (
	entryHeading = plain.Pattern(`(?i)^(?:session|memory flush|notes)\b|\(\d\d?:\d\d\)`)
	logFrame     = plain.Pattern(`(?im)^(?:# daily log\b.*|## (?:sessions|memory maintenance)[ \t]*)$\n*`)
	flushStatus  = plain.Pattern(`^\W*FLUSH_(?:OK|ERROR)\b`)
)

// entriesIn cuts a log into the texts of its entries. It leaves out those that
// only say that a flush found nothing or failed, and splits one that is too long for a call.
func entriesIn(log string) (texts []string) {
	var entries []markdown.Section
	for i, s := range markdown.Sections(logFrame().ReplaceAllString(log, ""), 3) {
		switch {
		case i == 0:
			entries = []markdown.Section{{Heading: "Notes", Text: s.Text}}
		case entryHeading().MatchString(s.Heading), len(entries) == 1 && entries[0].Text == "":
			entries = append(entries, s)
		default: // a heading inside an entry
			last := &entries[len(entries)-1]
			last.Text = markdown.TrimLines(last.Text + "\n\n### " + s.Heading + "\n\n" + s.Text)
		}
	}
	for _, e := range entries {
		if flushStatus().MatchString(e.Text) {
			continue
		}
		for part, rest := 1, []rune(e.Text); len(rest) > 0; part++ {
			end, heading := min(len(rest), 2*maxBatch), e.Heading
			for cut := end; end < len(rest) && cut > end/2; cut-- {
				if rest[cut] == '\n' {
					end = cut
					break
				}
			}
			if part > 1 {
				heading = fmt.Sprintf("Notes, part %d of %s", part, heading)
			}
			if text := markdown.TrimLines(string(rest[:end])); text != "" {
				texts = append(texts, markdown.Closed(heading+"\n\n"+text))
			}
			rest = rest[end:]
		}
	}
	return texts
}
