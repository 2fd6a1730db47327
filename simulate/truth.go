package simulate

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"termrisk/evaluation"
	"termrisk/student"
)

// ReadTruth reads a folder's true hazards. It returns nil if the folder has none.
func ReadTruth(dir string, calendar *student.Calendar) (evaluation.Truth, error) {
	path := filepath.Join(dir, TruthFile)
	in, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	defer in.Close()
	reader := csv.NewReader(in)
	truth := evaluation.Truth{}
	reader.ReuseRecord = true
	if header, _ := reader.Read(); !slices.Equal(header, []string{"student_id", "term", "hazard"}) {
		return nil, fmt.Errorf("%s: line 1: the header must be student_id,term,hazard, as simulate writes it", path)
	}
	for {
		cells, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return truth, nil
		} else if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		hazard, ok := student.ParseNumber(cells[2])
		if !ok || hazard < 0 || hazard > 1 {
			line, _ := reader.FieldPos(2)
			return nil, fmt.Errorf("%s: line %d: hazard is not a number from 0 to 1", path, line)
		}
		truth[evaluation.TruthKey{Student: cells[0], Term: calendar.Find(cells[1])}] = hazard
	}
}
