package dataset_test

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"termrisk/config"
	"termrisk/dataset"
	"termrisk/student"
)

const calendar = `terms:
  - {id: FA, starts: 2024-08-26}
  - {id: SP, starts: 2025-01-13}
  - {id: SU, starts: 2025-06-02, optional: true}
  - {id: FA2, starts: 2025-08-25}
`

type files map[string]string

// open makes a folder in which, unless files says otherwise, S is enrolled in every required term.
func open(t testing.TB, yaml string, given files) *dataset.Folder {
	t.Helper()
	dir := t.TempDir()
	all := files{"enrolment.csv": "student_id,term,status\nS,FA,enrolled\nS,SP,enrolled\nS,FA2,enrolled\n"}
	maps.Copy(all, given)
	for name, text := range all {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	cfg, err := config.Parse([]byte(calendar + yaml))
	require.NoError(t, err)
	return &dataset.Folder{Dir: dir, Config: cfg, Now: time.Date(2025, 10, 1, 0, 0, 0, 0, time.UTC)}
}

// row is a student's row in the table that models are fitted on.
func row(t *testing.T, f *dataset.Folder, id, term string) *student.Row {
	t.Helper()
	table, err := f.Table(t.Context())
	require.NoError(t, err)
	rows := table.Select(func(r *student.Row) bool { return r.Student == id && r.Term == f.Config.Rules.Calendar.Find(term) })
	require.Len(t, rows, 1)
	return rows[0]
}

func messages(t *testing.T, f *dataset.Folder) (values []string) {
	t.Helper()
	require.NoError(t, f.Messages(t.Context(), func(_ student.Feed, _, value []byte) error {
		values = append(values, string(value))
		return nil
	}))
	return values
}

// each repeats a text for students S0, S1 and so on, which stand at its #.
func each(students int, text string) string {
	var all strings.Builder
	for i := range students {
		all.WriteString(strings.ReplaceAll(text, "#", fmt.Sprint("S", i)))
	}
	return all.String()
}

const cleanFees = "student_id,invoice,due_date,outstanding\n007,Café,2024-09-03,1250.5\n007,B,2024-10-15,2000\n"

func TestFilesAsPeopleSaveThemGiveTheCleanFilesRecords(t *testing.T) {
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(cleanFees, ",", "\t"))
	require.NoError(t, err)
	var packed bytes.Buffer
	zip := gzip.NewWriter(&packed)
	fmt.Fprint(zip, cleanFees)
	require.NoError(t, zip.Close())

	want := messages(t, open(t, "", files{"fees.csv": cleanFees}))
	assert.Equal(t, `{"student_id":"007","invoice":"Café","due_date":"2024-09-03","outstanding":1250.5}`, want[0])
	for _, c := range []struct{ yaml, name, text string }{
		{"", "Fees.CSV", "\ufeff" + strings.ReplaceAll(cleanFees, "\n", "\r\n")},
		{"", "fees.csv", strings.ReplaceAll(cleanFees, "\n", "\r")},
		{"", "fees.txt", utf16},
		{"", "fees.csv.gz", packed.String()},
		{"files: {encoding: windows-1252}", "fees.csv", strings.ReplaceAll(cleanFees, "é", "\xe9")},
		{"", "fees.csv", "sep=;\nFees, by student\n;;;\n Student ID ;Invoice;DUE-DATE;Outstanding;\n007;Café;03.09.2024;1.250,5;\n\n007;B;15.10.2024;2.000;\n;;;;\n"},
		{"", "fees.csv", "student_id, invoice, due_date, outstanding\n=\"007\", \"Café\", 09/03/2024, \"$1,250.5\"\n007, B, 10/15/2024, \"2,000\""},
		{"", "fees.tsv", "outstanding\tinvoice\tdue_date\tstudent_id\ttime\n1250.5\tCafé\t03/09/2024\t007\tNA\n2000\tB\t15/10/2024\t007\t\n"},
		{"", "fees.csv", "student_id,invoice,due_date,outstanding\n007,Café,45538,1250.5\nstudent_id,invoice,due_date,outstanding\n007,B,45580,2000\n"},
		{"", "fees.jsonl", want[0] + "\n\n" + want[1]},
		{"", "fees.json", "[" + want[0] + ",\n" + want[1] + "]"},
	} {
		assert.Equal(t, want, messages(t, open(t, c.yaml, files{c.name: c.text})), c.text)
	}
}

func TestAFileThatCannotBeTrustedNamesItsPlaceAndCause(t *testing.T) {
	const header = "student_id,invoice,due_date,outstanding\n"
	for says, given := range map[string]files{
		`fees.csv, line 2: due_date "03/04/2025" could have the day or the month first`: {"fees.csv": header + "S,I,03/04/2025,1\nS,J,05/06/2025,1\n"},
		`line 3: due_date "04/23/2025" has its day and month in another order`:          {"fees.csv": header + "S,I,23/04/2025,1\nS,J,04/23/2025,1\n"},
		`line 2: outstanding "1.250" could have a decimal point or a decimal comma`:     {"fees.csv": strings.ReplaceAll(header+"S,I,2025-01-01,1.250\n", ",", ";")},
		"line 2: the record has 5 cells, and the header has 4":                          {"fees.csv": header + "S,I,2025-01-01,1,5\n"},
		"line 2: the record has 3 cells, and the header has 4":                          {"fees.csv": header + "S,I,2025-01-01"},
		"line 2: the record has a quote that is never closed":                           {"fees.csv": header + "S,\"I,2025-01-01,1\n"},
		"if this is a row of totals, remove it":                                         {"fees.csv": cleanFees + "Total,,,3250.5\n"},
		"set files.encoding":                                                            {"fees.csv": strings.ReplaceAll(cleanFees, "é", "\xe9")},
		"line 1: the header has no column due_date":                                     {"fees.csv": "student_id,invoice,outstanding\n"},
		"columns 2 and 5 are both named invoice":                                        {"fees.csv": strings.TrimSpace(header) + ",Invoice\n"},
		"both fees.csv and fees.jsonl could be the fees feed":                           {"fees.csv": cleanFees, "fees.jsonl": "{}"},
		"fees.xls: this kind of file cannot be read":                                    {"fees.xls": "x"},
		"fees.jsonl, line 2: student_id is missing":                                     {"fees.jsonl": "\n{}"},
		`spells 1 of the enrolment's ids another way, such as "7" for "007"`: {
			"enrolment.csv": "student_id,term,status\n007,FA,enrolled\n", "fees.csv": strings.ReplaceAll(cleanFees, "007", "7"),
		},
	} {
		assert.ErrorContains(t, open(t, "", given).Check(t.Context()), says)
	}
	assert.ErrorContains(t, open(t, "sources: [{feed: fees, file: 'bills-*.csv'}]", nil).Check(t.Context()), "has no file bills-*.csv")
}

func TestTheConfigurationSettlesWhatAColumnCannot(t *testing.T) {
	f := open(t, "files: {dates: month_first, decimal: comma}", files{"fees.csv": "student_id;invoice;due_date;outstanding\nS;I;03/04/2025;1.250\n"})
	assert.Equal(t, `{"student_id":"S","invoice":"I","due_date":"2025-03-04","outstanding":1250}`, messages(t, f)[0])
}

func TestALargeFileKeepsItsOrderAndItsLineNumbers(t *testing.T) {
	const rows = 200_000 // several chunks
	text := "student_id,invoice,due_date,outstanding,time\n" + strings.Repeat("S,I,01/02/2024,5,2024-12-01T00:00:00Z\n", rows) + "S,I,14/12/2024,5,2024-12-01T00:00:00Z\n"
	assert.InDelta(t, 1, row(t, open(t, "files: {repeats: last}", files{"fees.csv": text}), "S", "SP").Covariates[student.MonthsInArrears], 0, "the last row settles the dates, and wins the tie")
	assert.Regexp(t, fmt.Sprintf("line %d and .*line %d give", rows+1, rows+2), open(t, "", files{"fees.csv": text}).Check(t.Context()))
	assert.ErrorContains(t, open(t, "", files{"fees.csv": text + "S,I,soon,5,\nS,,,,\n"}).Check(t.Context()), fmt.Sprintf("line %d: due_date", rows+3))
}

func FuzzFiles(f *testing.F) {
	f.Add(cleanFees)
	f.Add("Title\nstudent_id;invoice;due_date;outstanding;time\n\"a\"\"b\";I;1/2/24;(1.250);13/1/2024 9:30 pm\nS;J;31/1/24;1,5;45538.5\n")
	f.Fuzz(func(t *testing.T, text string) {
		// Whatever is accepted must read the same once it is in the native format.
		if folder := open(t, "", files{"fees.csv": text}); folder.Check(t.Context()) == nil {
			native := messages(t, folder)
			if fees := native[:len(native)-3]; len(fees) > 0 {
				require.Len(t, messages(t, open(t, "", files{"fees.jsonl": strings.Join(fees, "\n")})), len(native))
			}
		}
	})
}

func BenchmarkAttendanceFile(b *testing.B) {
	for name, format := range map[string]string{
		"clean":  "#,FA,2024-09-%02dT09:00:00Z,CRS-%d,2024-09-%02[1]d,present\n",
		"quoted": `"#","FA","2024-09-%02dT09:00:00Z","CRS-%d","2024-09-%02[1]d","present"` + "\r\n",
		"typed":  "#,fa,9/%d/2024 9:00 AM,CRS-%d,9/%[1]d/2024,Present\n",
	} {
		b.Run(name, func(b *testing.B) {
			text := "student_id,term,time,course,meeting,status\n"
			for meeting := range 100 {
				text += each(2000, fmt.Sprintf(format, 1+meeting/5, meeting%5))
			}
			f := open(b, "", files{"attendance.csv": text})
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				require.NoError(b, f.Check(b.Context()))
			}
		})
	}
}
