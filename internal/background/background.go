// Package background overlaps a hook's waits for git with its other work.
package background

import "sync"

// Start begins work, and returns a function that waits for its result. A panic
// in work reaches whoever waits, not the whole process.
func Start[T any](work func() (T, error)) func() (T, error) {
	wait := sync.OnceValues(work)
	go func() {
		defer func() { _ = recover() }() // wait raises it again
		_, _ = wait()
	}()
	return wait
}

// Meanwhile is Start for work that cannot fail.
func Meanwhile[T any](work func() T) func() T {
	wait := Start(func() (T, error) { return work(), nil })
	return func() T {
		result, _ := wait()
		return result
	}
}

// Do is Start for work that has no result but its error.
func Do(work func() error) func() error {
	wait := Start(func() (struct{}, error) { return struct{}{}, work() })
	return func() error {
		_, err := wait()
		return err
	}
}
