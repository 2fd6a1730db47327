package export

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"termrisk/consumers/journal"
)

// PeopleFile is in an export whose deployment has merged or erased anyone.
const PeopleFile = "termrisk-people.json"

const peopleFormat = 1

// People is what the file holds. It has erased ids only as hashes, which can still be tested against a guess.
type People struct {
	Format int                `json:"termrisk_people"`
	Merged []journal.Merge    `json:"merged"`
	Erased []journal.HashedID `json:"erased"`
}

func writePeople(view *journal.View, dir string) error {
	isErased := func(merge journal.Merge) bool { return view.IsErased(merge.New) }
	people := People{Format: peopleFormat, Merged: slices.DeleteFunc(view.MergesSince(0), isErased), Erased: view.HashedErasures()}
	if len(people.Merged)+len(people.Erased) == 0 {
		return nil
	}
	text, err := json.Marshal(people)
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, PeopleFile), append(text, '\n'), 0o600)
}

// ReadPeople returns a folder's merges and erasures, or nil if it has no such file.
func ReadPeople(dir string) (*People, error) {
	path := filepath.Join(dir, PeopleFile)
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	var people People
	if err := json.Unmarshal(text, &people); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	if people.Format != peopleFormat {
		return nil, fmt.Errorf("%s has format %d, and this release reads format %d", path, people.Format, peopleFormat)
	}
	return &people, nil
}
