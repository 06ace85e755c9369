package gitstore

import (
	"bufio"
	"strings"
	"testing"
)

func FuzzBundleHeader(f *testing.F) {
	tip := strings.Repeat("a", 40)
	f.Add("# v2 git bundle\n" + tip + " " + backupSharedRef + "\n" + tip + " " + backupPrivateRef + "\n\nPACK")
	f.Add("# v2 git bundle\n" + tip + " " + backupSharedRef + "\n--upload-pack " + backupPrivateRef + "\n\nPACK")
	f.Add("# v2 git bundle\r\n")
	f.Fuzz(func(t *testing.T, file string) {
		tips, err := readBundleHeader(bufio.NewReader(strings.NewReader(file)))
		if err == nil && (!IsObjectName(tips.shared) || !IsObjectName(tips.private)) {
			t.Errorf("%q gave %v", file, tips)
		}
	})
}
