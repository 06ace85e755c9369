package gitstore

import (
	"bufio"
	"strings"
	"testing"
)

func FuzzBundleHeader(f *testing.F) {
	tip := strings.Repeat("a", 40)
	f.Add("# v2 git bundle\n" + tip + " " + backupRefs[false] + "\n" + tip + " " + backupRefs[true] + "\n\nPACK")
	f.Add("# v2 git bundle\n" + tip + " " + backupRefs[false] + "\n--upload-pack " + backupRefs[true] + "\n\nPACK")
	f.Add("# v2 git bundle\r\n")
	f.Fuzz(func(t *testing.T, file string) {
		tips, err := readBundleHeader(bufio.NewReader(strings.NewReader(file)))
		if err == nil && (!IsObjectName(tips[false]) || !IsObjectName(tips[true])) {
			t.Errorf("%q gave %v", file, tips)
		}
	})
}
