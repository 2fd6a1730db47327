package output

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// WriteFile creates or replaces a file in one step, so that a failure leaves nothing half written.
// A new file can be read by its owner only if private is set, which anything with student data should be.
func WriteFile(path string, private bool, write func(io.Writer) error) (err error) {
	defer func() {
		if pathError, ok := errors.AsType[*fs.PathError](err); ok {
			err = fmt.Errorf("cannot write %s: %w", path, pathError.Err)
		}
	}()
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return fmt.Errorf("cannot write %s: it exists and is not an ordinary file", path)
	}
	draft, err := os.CreateTemp(filepath.Dir(path), "."+filepath.Base(path)+".*")
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	mode := fs.FileMode(0o644)
	buffer := bufio.NewWriterSize(draft, 1<<16)
	if private {
		mode = 0o600
	}
	if err := cmp.Or(write(buffer), buffer.Flush(), draft.Chmod(mode), draft.Sync(), draft.Close()); err != nil {
		return err
	}
	return os.Rename(draft.Name(), path)
}
