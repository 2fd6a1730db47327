//go:build ignore

// Ours fits termrisk's kinds on a data folder and times them. It writes the encoded table and each
// kind's hazards into a work folder, for peers.py, peers.R and auto.py.
//
//	go run bench/models/ours.go DATA THROUGH WORK [KIND...]
package main

import (
	"context"
	"fmt"
	"io"
	"log"
	"os"
	"path/filepath"
	"slices"
	"time"

	"termrisk/config"
	"termrisk/dataset"
	"termrisk/evaluation"
	"termrisk/internal/output"
	"termrisk/scoring"
	"termrisk/student"
)

func main() {
	if len(os.Args) < 4 {
		log.Fatal("usage: go run bench/models/ours.go DATA THROUGH WORK [KIND...]")
	}
	work := os.Args[3]
	kinds := os.Args[4:]
	rules, fold := split(os.Args[1], os.Args[2])
	check(os.MkdirAll(work, 0o700))
	encoder, _ := fit(rules, fold.Train, scoring.DefaultKind)
	check(writeTable(filepath.Join(work, "train.csv"), encoder, fold.Train))
	check(writeTable(filepath.Join(work, "test.csv"), encoder, fold.Test))

	sample := evaluation.NewSample(rules, fold.Test)
	fmt.Println("kind,auc,observed_over_expected,fit_seconds,hazard_microseconds,file_kilobytes")
	for _, kind := range scoring.Kinds {
		if len(kinds) > 0 && !slices.Contains(kinds, kind.Name) {
			continue
		}
		model, seconds := fit(rules, fold.Train, kind.Name)
		if kind.Name == "auto" { // it has more columns than the others
			check(writeTable(filepath.Join(work, "auto-train.csv"), model, fold.Train))
			check(writeTable(filepath.Join(work, "auto-test.csv"), model, fold.Test))
		}
		hazards := make([]float64, len(fold.Test))
		scorer := model.NewScorer()
		start := time.Now()
		for i, row := range fold.Test {
			hazards[i] = scorer.Hazard(row)
		}
		each := 1e6 * time.Since(start).Seconds() / float64(len(hazards))
		file, err := model.Marshal()
		check(err)
		check(writeHazards(filepath.Join(work, kind.Name+".csv"), hazards))
		auc := sample.Value(sample.AUC(hazards))
		observedOverExpected := sample.Value(sample.ObservedOverExpected(hazards))
		fmt.Printf("%s,%.4f,%.3f,%.3f,%.2f,%d\n", kind.Name, auc, observedOverExpected, seconds, each, len(file)/1000)
	}
}

func writeHazards(path string, hazards []float64) error {
	return output.WriteFile(path, true, func(w io.Writer) error {
		out := output.NewTable(w, "hazard")
		for _, hazard := range hazards {
			out.Number(hazard).End()
		}
		return out.Close()
	})
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func split(dir, throughID string) (*student.Rules, evaluation.Fold) {
	cfg, err := config.Load(filepath.Join(dir, "termrisk.yaml"))
	check(err)
	table, err := (&dataset.Folder{Dir: dir, Config: cfg, Now: time.Now()}).Table(context.Background())
	check(err)
	through, err := cfg.Rules.Calendar.FindRequired(throughID)
	check(err)
	fold, err := evaluation.Forward(table, through)
	check(err)
	return cfg.Rules, fold
}

// fit returns the median time of three fits, or of one that takes over two seconds.
func fit(rules *student.Rules, rows []*student.Row, kind string) (model *scoring.Model, seconds float64) {
	var times []float64
	for len(times) == 0 || len(times) < 3 && times[0] < 2 {
		start := time.Now()
		var err error
		model, err = scoring.Fit(context.Background(), rules, rows, scoring.FitOptions{Kind: kind})
		check(err)
		times = append(times, time.Since(start).Seconds())
	}
	slices.Sort(times)
	return model, times[len(times)/2]
}

// writeTable names a column x or, if it is yes-or-no, b, and then by its number and domain.
func writeTable(path string, encoder *scoring.Model, rows []*student.Row) error {
	data := encoder.Data(rows)
	header := []string{"student", "term", "index", "outcome", "departed"}
	for j, column := range data.Columns {
		letter := "x"
		if column.Binary {
			letter = "b"
		}
		header = append(header, fmt.Sprintf("%s%d_%s", letter, j, column.Domain))
	}
	return output.WriteFile(path, true, func(w io.Writer) error {
		out := output.NewTable(w, header...)
		for i, number := range data.Students() {
			out.Int(number).Int(rows[i].Term).Int(rows[i].Index).Text(rows[i].Outcome.String()).Number(data.Events[i])
			for _, x := range data.At(i) {
				out.Number(x)
			}
			out.End()
		}
		return out.Close()
	})
}
