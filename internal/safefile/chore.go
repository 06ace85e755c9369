package safefile

import "crypto/rand"

// A Chore is clearing up that must follow a change even if the process is killed. It is noted,
// before the change, in a file of this name.
type Chore string

// Owe notes that the chore is to be done.
func (c Chore) Owe() error { return Write(string(c), []byte(rand.Text()), Private) }

// Owed reports whether it is.
func (c Chore) Owed() bool { return Stat(string(c)).Exists() }

// Do calls work if the chore is owed. It stays owed if that fails, or if it is noted again meanwhile.
func (c Chore) Do(work func() error) error {
	noted, err := Read(string(c))
	if err != nil || noted == nil {
		return err
	}
	if err := work(); err != nil {
		return err
	}
	if !Holds(string(c), noted) {
		return nil
	}
	return Remove(string(c))
}
