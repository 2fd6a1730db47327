package output

import (
	"errors"
	"io"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestATableIsCSVInFullPrecision(t *testing.T) {
	var text strings.Builder
	table := NewTable(&text, "a", "b", "c")
	table.Number(1.0 / 3).Number(12345678).Number(math.NaN()).End()
	table.Number(1e-7).Index(0).Index(2).End()
	table.Text(`Arts, "fine"`).Bool(true).Bool(false).End()
	require.NoError(t, table.Close())
	assert.Equal(t, `a,b,c
0.3333333333333333,12345678,
1e-07,,2
"Arts, ""fine""",1,0
`, text.String())
}

func TestOnlyTextThatASpreadsheetWouldRunGetsAnApostrophe(t *testing.T) {
	for cell, want := range map[string]string{
		"=1+1": "'=1+1", "+A1": "'+A1", "-A1": "'-A1", "@SUM(A1)": "'@SUM(A1)",
		"-1.5": "-1.5", "+44": "+44", "a=b": "a=b",
	} {
		var text strings.Builder
		table := NewTable(&text, "cell")
		table.Text(cell).End()
		require.NoError(t, table.Close())
		assert.Equal(t, "cell\n"+want+"\n", text.String())
	}
}

func TestCloseReportsAFailedWrite(t *testing.T) {
	reader, writer := io.Pipe()
	require.NoError(t, reader.Close())
	assert.ErrorIs(t, NewTable(writer, "a").Close(), io.ErrClosedPipe)
}

func TestPrintableReplacesOnlyControlCharacters(t *testing.T) {
	assert.Equal(t, "Zoë\uFFFD[2J\uFFFD", Printable("Zoë\x1b[2J\n"))
}

// writes gives WriteFile a text, and then an error if there is one.
func writes(text string, err error) func(io.Writer) error {
	return func(w io.Writer) error {
		_, writeErr := io.WriteString(w, text)
		return errors.Join(writeErr, err)
	}
}

func TestAFileIsReplacedWholeOrNotAtAll(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "model.json")
	require.NoError(t, WriteFile(path, false, writes("first", nil)))
	require.NoError(t, WriteFile(path, false, writes("second", nil)))
	failure := errors.New("failure")
	require.ErrorIs(t, WriteFile(path, false, writes("half", failure)), failure)

	text, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.Equal(t, "second", string(text))
	entries, err := os.ReadDir(dir)
	require.NoError(t, err)
	assert.Len(t, entries, 1, "no temporary file is left")
}

func TestOnlyItsOwnerCanReadAPrivateFile(t *testing.T) {
	for private, want := range map[bool]fs.FileMode{true: 0o600, false: 0o644} {
		path := filepath.Join(t.TempDir(), "file")
		require.NoError(t, WriteFile(path, private, writes("", nil)))
		info, err := os.Stat(path)
		require.NoError(t, err)
		assert.Equal(t, want, info.Mode().Perm())
	}
}

func TestARefusalNamesThePathThatWasAskedFor(t *testing.T) {
	dir := t.TempDir()
	assert.EqualError(t, WriteFile(dir, false, writes("", nil)), "cannot write "+dir+": it exists and is not an ordinary file")
	path := filepath.Join(dir, "absent", "file")
	assert.EqualError(t, WriteFile(path, false, writes("", nil)), "cannot write "+path+": no such file or directory")
}

func TestProgressIsLoggedAtMostEveryFiveSeconds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var log strings.Builder
		progress := Progress(&log, "fitting")
		for done := int64(1); done <= 15; done++ {
			time.Sleep(time.Second)
			progress(done, 15)
		}
		assert.Equal(t, "fitting: 33%\nfitting: 66%\n", log.String())
	})
}
