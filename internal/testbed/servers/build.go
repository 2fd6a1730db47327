package servers

import (
	"fmt"
	"io/fs"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
)

// Root returns the top folder of termrisk's source.
func Root() string {
	_, thisFile, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(thisFile), "..", "..", "..")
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
