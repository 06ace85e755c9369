package session

import (
	"path"
	"strings"
)

// commonName returns a program as a POSIX shell would be given it, so that
// one set of rules reads PowerShell's commands too: .\gradlew.bat is ./gradlew.
func commonName(program string) string {
	switch strings.ToLower(program) {
	case "set-location", "push-location":
		return "cd"
	case "get-content":
		return "cat"
	case "select-string":
		return "grep"
	}
	if extension := path.Ext(program); oneOf(strings.ToLower(extension), ".exe .cmd .bat") {
		return strings.ReplaceAll(strings.TrimSuffix(program, extension), `\`, "/")
	}
	return program
}
