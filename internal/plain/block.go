package plain

import "strings"

// Block is [Line] for a text that keeps its lines and their indentation. It drops the blank lines around it.
func Block(s string) string {
	lines := strings.Split(strings.TrimSpace(Text(s)), "\n")
	for i, line := range lines {
		if strings.Contains(line, "===") || strings.Contains(line, "<") {
			indentation := line[:len(line)-len(strings.TrimLeft(line, " \t"))]
			lines[i] = indentation + Line(line)
		}
	}
	return strings.Join(lines, "\n")
}
