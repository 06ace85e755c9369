// Package settings is the table of git know's settings in git's configuration.
// The table gives their parsing, doctor's checks and the docs.
package settings

import (
	"cmp"
	"fmt"
	"strings"
)

// Config is where settings are read from: a gitstore.Config.
type Config interface{ Get(key string) string }

// A Setting is a key whose value is read as a T.
type Setting[T any] struct {
	Name    string
	form    *form[T]
	Default string // as a user would type it
	About   string
}

// Text returns the value as it was typed, or else the default.
func (s Setting[T]) Text(config Config) string {
	return cmp.Or(strings.TrimSpace(config.Get(s.Name)), s.Default)
}

// Read returns the value. If that has the wrong form, it returns the default and an error.
func (s Setting[T]) Read(config Config) (T, error) {
	typed := s.Text(config)
	value, ok := s.form.parse(typed)
	if ok || typed == "" {
		return value, nil
	}
	value, _ = s.form.parse(s.Default)
	return value, &Error{s.Name, typed, s.form.wants}
}

func (s Setting[T]) check(config Config) *Error {
	value, err := s.Read(config)
	if err != nil || (s.form.slip != nil && s.form.slip(value)) {
		return &Error{s.Name, s.Text(config), s.form.wants}
	}
	return nil
}

// A Switch is a setting that is true or false.
type Switch Setting[bool]

// On reports whether the switch is on. A misspelt value is off, and doctor reports it.
func (s Switch) On(config Config) bool {
	on, _ := parseSwitch(Setting[bool](s).Text(config))
	return on
}

// An Error is a value of the wrong form.
type Error struct{ Name, Value, Wants string }

func (e *Error) Error() string { return e.Problem() + "; " + e.Advice() }

// Problem says what is wrong.
func (e *Error) Problem() string {
	return fmt.Sprintf("%s is %q, but must be %s", e.Name, e.Value, e.Wants)
}

// Advice says how to put it right.
func (e *Error) Advice() string { return "set it with `git config " + e.Name + " VALUE`" }

// A Row is a setting of any type, for checking and for the docs.
type Row struct {
	Name, Wants, Default, About string
	// Check returns nil unless the value has the wrong form.
	Check func(Config) *Error
}

func (s Setting[T]) row() Row { return Row{s.Name, s.form.wants, s.Default, s.About, s.check} }

func (s Switch) row() Row { return Setting[bool](s).row() }
