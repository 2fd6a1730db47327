package servers

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
)

// Root returns the top folder of termrisk's source: the nearest one with a go.mod, from the test's own upwards.
func Root() string {
	dir, _ := filepath.Abs(".") // if it fails, so does the first use of the result
	for dir != filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			break
		}
		dir = filepath.Dir(dir)
	}
	return dir
}

// Build compiles the termrisk command of a source tree, such as Root.
func Build(source, binary string) error {
	return Run("go", "build", "-C", source, "-o", binary, "./cmd/termrisk")
}

// Run runs a program to its end. If it fails, the error has its output.
func Run(program string, args ...string) error {
	output, err := exec.Command(program, args...).CombinedOutput()
	if err != nil {
		return fmt.Errorf("%s %v: %w\n%s", program, args, err, output)
	}
	return nil
}

// DependOnSource makes go test forget a cached pass when any source file changes. It does not see what
// Build reads, but it does see the folders that a running test lists.
func DependOnSource(t testing.TB) {
	require.NoError(t, listSource())
}

var listSource = sync.OnceValue(func() error {
	root := Root()
	return filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && path != root && strings.HasPrefix(entry.Name(), ".") {
			return filepath.SkipDir
		}
		return err
	})
})
