package export

import (
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"
)

const draftPrefix = ".exporting-"

// newDraft makes a hidden folder to export into, locked for as long as the returned lock is open. It first
// deletes the drafts that nobody holds, whose export was killed, since they are full of student records.
func newDraft(parent string) (dir string, lock io.Closer, err error) {
	entries, err := os.ReadDir(parent)
	if err != nil {
		return "", nil, err
	}
	for _, entry := range entries {
		if entry.IsDir() && strings.HasPrefix(entry.Name(), draftPrefix) {
			removeIfAbandoned(filepath.Join(parent, entry.Name()))
		}
	}
	if dir, err = os.MkdirTemp(parent, draftPrefix); err != nil {
		return "", nil, err
	}
	held := lockOn(dir)
	_, _ = held.TryLock() // where folders cannot be locked, no other export takes this one for abandoned either
	return dir, held, nil
}

func lockOn(dir string) *flock.Flock { return flock.New(dir, flock.SetFlag(os.O_RDONLY)) }

func removeIfAbandoned(dir string) {
	lock := lockOn(dir)
	defer lock.Close()
	if isOurs, _ := lock.TryLock(); isOurs { // another user's is not ours to delete
		_ = os.RemoveAll(dir)
	}
}
