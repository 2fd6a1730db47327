package examples_test

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"termrisk/config"
	"termrisk/dataset"
	"termrisk/dataset/starter"
	"termrisk/internal/kafkaio"
	"termrisk/source"
	"termrisk/student"
)

type covariates map[student.Covariate]float64

// spring is each example's roster in its second term, worked out from its files.
var spring = map[string]map[string]covariates{
	"ed-fi": {
		"700101": {student.AttendanceRate: 18.0 / 20, student.GPA: 2.5}, // of 21 meetings one excused and two missed; a B, and 71.5 is a C
		"700102": {student.AttendanceRate: 1, student.GPA: 4},
	},
	"canvas": {
		"C1001": {student.GPA: (88.5 + 52.5) / 2, student.PassRate: 0.5}, // October's score arrives after December's
		"C1002": {student.GPA: 93, student.PassRate: 1},                  // one score is deleted
	},
	"moodle": {
		"M0041": {student.AttendanceRate: 0.5}, // present, absent, excused
		"M0042": {student.AttendanceRate: 1},   // one absence is deleted, and one corrected to late
	},
	"frappe": {
		"EDU-STU-2024-00011": {student.MonthsInArrears: 3}, // paid only after the term started
		"EDU-STU-2024-00012": {student.MonthsInArrears: 0}, // under the floor
		"EDU-STU-2024-00013": {student.MonthsInArrears: 0}, // a cancelled fee, a draft, and one within its grace
	},
	"banner": {
		"B00120045": {student.GPA: (4*3 + 0*1) / 4.0, student.Credits: 4}, // a C was changed to an A
		"B00120046": {student.GPA: 2.7, student.Credits: 5.5},             // an I became a B-, and CR has no points
	},
	"pdp": {
		"G1001": {student.GPA: (4*3 + 2*1) / 4.0, student.Credits: 4}, // a lecture and its lab; the A is an audit
		"G1003": {student.GPA: 2, student.PassRate: 5.0 / 8},          // a P and a W have no points
		"G1004": {student.TermsAway: 0},                               // enters in the spring
	},
	"peoplesoft": {
		"0004711": {student.GPA: 3.3, student.Credits: 4, student.MonthsInArrears: 0}, // aid covers the charge
		"0004712": {student.GPA: 2, student.Credits: 4, student.MonthsInArrears: 2},   // the failed class was dropped
	},
}

func TestExamples(t *testing.T) {
	paths, err := filepath.Glob("*/termrisk.yaml")
	require.NoError(t, err)
	require.Len(t, paths, len(spring))
	for _, path := range paths {
		name := filepath.Dir(path)
		t.Run(name, func(t *testing.T) {
			cfg, err := config.Load(path)
			require.NoError(t, err)
			folder := &dataset.Folder{Dir: name, Config: cfg, Now: time.Now()}
			checkup, err := folder.Checkup(t.Context(), nil)
			require.NoError(t, err)
			require.NoError(t, checkup.Err())
			assert.Empty(t, checkup.Doubts)

			roster, err := folder.Roster(t.Context(), 1)
			require.NoError(t, err)
			require.Len(t, roster, len(spring[name]))
			for _, row := range roster {
				require.Contains(t, spring[name], row.Student)
				for covariate, want := range spring[name][row.Student] {
					assert.InDelta(t, want, row.Covariates[covariate], 1e-12, "%s of %s", covariate, row.Student)
				}
			}
			for _, s := range cfg.Sources {
				if name != "pdp" { // which comes only as files
					sameOnTheTopic(t, folder, s)
				}
			}
		})
	}
}

func TestThePDPExampleIsInitsDraftAndGivesEachOutcome(t *testing.T) {
	draft, err := starter.Write(t.Context(), "pdp")
	require.NoError(t, err)
	text, err := os.ReadFile("pdp/termrisk.yaml")
	require.NoError(t, err)
	require.Equal(t, draft.Text, string(text))

	cfg, err := config.Parse(text)
	require.NoError(t, err)
	table, err := (&dataset.Folder{Dir: "pdp", Config: cfg, Now: time.Now()}).Table(t.Context())
	require.NoError(t, err)
	outcomes := map[string][]student.Outcome{}
	for _, row := range table.Rows {
		outcomes[row.Student] = append(outcomes[row.Student], row.Outcome)
	}
	assert.Equal(t, map[string][]student.Outcome{
		"G1001": {student.Stayed, student.Stayed, student.Stayed, student.Graduated},
		"G1002": {student.Left},
		"G1003": {student.Stayed, student.Transferred},
		"G1004": {student.Stayed, student.Stayed, student.Stayed, student.Censored},
	}, outcomes)
}

// sameOnTheTopic sends a source's file, record by record, through the reader of its topic.
func sameOnTheTopic(t *testing.T, folder *dataset.Folder, s config.Source) {
	var fromFile, fromTopic []string
	require.NoError(t, folder.Messages(t.Context(), func(feed student.Feed, _, value []byte) error {
		if feed == s.Feed {
			fromFile = append(fromFile, string(value))
		}
		return nil
	}))
	text, err := os.ReadFile(filepath.Join(folder.Dir, s.File))
	require.NoError(t, err)
	reader := source.NewTopicReader(folder.Config, s.Topic, student.NewNames(folder.Config.Rules))
	for values := json.NewDecoder(bytes.NewReader(text)); values.More(); {
		var value json.RawMessage
		require.NoError(t, values.Decode(&value))
		readings, err := reader.Read(t.Context(), &kafkaio.Message{Value: value, Time: folder.Now.UnixNano()})
		require.NoError(t, err)
		for _, r := range readings {
			fromTopic = append(fromTopic, string(r.Native(nil)))
		}
	}
	assert.Equal(t, fromFile, fromTopic)
}
