package plain

var testPath = Pattern(`(?:^|[/_.-])(?i:tests?|testdata|testing|conftest|specs?|fixtures?)(?:$|[/_.-])|[a-z0-9]Tests?(?:$|[/.])`)

// IsTestPath reports whether a path is of tests or their data, going by whole words: latest/ is not.
func IsTestPath(path string) bool { return testPath().MatchString(path) }
