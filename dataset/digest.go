package dataset

import (
	"crypto/sha256"
	"fmt"
	"io"
	"os"

	"termrisk/student"
)

// Digest identifies the contents of the files that a feed is read from.
func (f *Folder) Digest(feed student.Feed) (string, error) {
	files, err := f.files()
	if err != nil {
		return "", err
	}
	hash := sha256.New()
	for _, file := range files {
		if file.source.Feed != feed {
			continue
		}
		if s := file.source; rewritesRows(s) { // the same files then make other records
			fmt.Fprint(hash, s.Repeats(), s.Snapshot, s.Key)
		}
		if err := copyFile(hash, file.path); err != nil {
			return "", err
		}
	}
	return fmt.Sprintf("%s-%x", feed, hash.Sum(nil)), nil
}

func copyFile(to io.Writer, path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	_, err = io.Copy(to, file)
	return err
}
