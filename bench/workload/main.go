// Command workload makes the standard benchmark college: two finished terms and the next term's roster.
// It writes a data folder, or publishes the same events to Kafka in the order that they happened.
package main

import (
	"encoding/json"
	"flag"
	"fmt"
	"log"
	"math"
	"math/rand/v2"
	"os"
	"time"
)

const courses = 5

var (
	students   = flag.Int("students", 20000, "students on each term's roster")
	meetings   = flag.Int("meetings", 28, "attendance marks for each of a student's five courses in a term")
	seed       = flag.Uint64("seed", 1, "seed")
	folder     = flag.String("out", "", "write a data folder here")
	broker     = flag.String("broker", "", "publish to this broker")
	namespace  = flag.String("namespace", "campus", "topic prefix")
	partitions = flag.Int("partitions", 4, "partitions of each input topic")
	termCount  = flag.Int("terms", 3, "terms, the last with only its roster; an odd number")
	idLength   = flag.Int("id-length", 10, "characters in a student id")
	batchSize  = flag.Int("batch", 1000, "records in a Kafka batch")
	codec      = flag.String("codec", "lz4", "compression")
	randomKeys = flag.Bool("random-keys", false, "key records at random, not by student")
	extra      = flag.Bool("extra", false, "add five undeclared fields to each record")
	rejects    = flag.Bool("rejects", false, "give every record an undeclared term")

	terms   = []term{{"2024-FA", "2024-08-26"}, {"2025-SP", "2025-01-13"}, {"2025-FA", "2025-08-25"}}
	letters = []string{"F", "D", "C", "C+", "B-", "B", "B+", "A-", "A"}
	columns = map[string][]string{
		"enrolment":  {"student_id", "term", "time", "status", "group", "term_index"},
		"grades":     {"student_id", "term", "time", "course", "grade", "credits"},
		"attendance": {"student_id", "term", "time", "course", "meeting", "status"},
		"fees":       {"student_id", "term", "time", "months_in_arrears"},
	}
)

type term struct{ id, starts string }

type student struct {
	id            string
	number, index int
	ability, mood float64
}

type sink func(feed string, values ...any)

// summary is what is printed.
type summary struct {
	Events   int      `json:"events"`
	Facts    int      `json:"facts"` // records that are not a new version of another
	Terms    []string `json:"terms"`
	Calendar string   `json:"calendar"`
}

func main() {
	flag.Parse()
	for year := 2024; len(terms) < *termCount; year-- {
		autumn := term{id: fmt.Sprint(year-1, "-FA"), starts: fmt.Sprint(year-1, "-08-26")}
		spring := term{id: fmt.Sprint(year, "-SP"), starts: fmt.Sprint(year, "-01-13")}
		terms = append([]term{autumn, spring}, terms...)
	}
	made := summary{Calendar: "terms:\n"}
	for _, t := range terms {
		made.Terms = append(made.Terms, t.id)
		made.Calendar += fmt.Sprintf("  - {id: %s, starts: %s}\n", t.id, t.starts)
	}
	var emit sink
	var flush func()
	if *broker != "" {
		emit, flush = toKafka(*broker)
	} else {
		emit, flush = toFolder(*folder, made.Calendar)
	}
	made.Events, made.Facts = generate(emit)
	flush()
	check(json.NewEncoder(os.Stdout).Encode(made))
}

// generate returns how many events and facts it made. One mark in 50 is corrected at the next meeting.
func generate(out sink) (events, facts int) {
	rng := rand.New(rand.NewPCG(*seed, 0))
	emit := func(feed string, values ...any) {
		events++
		facts++
		out(feed, values...)
	}
	roster := []student{}
	admitted := 0
	for t, term := range terms {
		starts := must(time.Parse(time.DateOnly, term.starts))
		at := func(days float64) string {
			jitter := time.Duration(rng.IntN(3600)) * time.Second
			return starts.Add(time.Duration(days*86400)*time.Second + jitter).Format(time.RFC3339)
		}
		for len(roster) < *students {
			admitted++
			id := fmt.Sprintf("S%0*d", *idLength-1, admitted*7919%1_000_000_007)
			roster = append(roster, student{id: id, number: admitted, ability: rng.NormFloat64()})
		}
		for i := range roster {
			s := &roster[i]
			s.index++
			s.mood = 0.7*s.mood + 0.6*rng.NormFloat64()
			emit("enrolment", s.id, term.id, at(-7), "enrolled", fmt.Sprint("School ", s.number%12), s.index)
		}
		if t == len(terms)-1 {
			break
		}
		course := func(s student, c int) string { return fmt.Sprintf("CRS-%d%03d", c+1, (s.number+t)%200) }
		var disputed [][]any
		for m := range *meetings {
			day := 100 * float64(m) / float64(*meetings)
			for _, mark := range disputed {
				emit("attendance", mark[0], term.id, at(day+1), mark[1], mark[2], "excused")
				facts--
			}
			disputed = disputed[:0]
			meeting := starts.AddDate(0, 0, int(day)).Format(time.DateOnly)
			for c := range courses {
				for _, i := range rng.Perm(len(roster)) {
					s := roster[i]
					status := "absent"
					if rng.Float64() < logistic(1.5+s.mood) {
						status = "present"
					}
					emit("attendance", s.id, term.id, at(day), course(s, c), meeting, status)
					if rng.IntN(50) == 0 {
						disputed = append(disputed, []any{s.id, course(s, c), meeting})
					}
				}
			}
		}
		for c := range courses {
			for _, s := range roster {
				grade := min(8, max(0, int(5+s.ability+s.mood+1.5*rng.NormFloat64())))
				emit("grades", s.id, term.id, at(110), course(s, c), letters[grade], 2+c%3)
			}
		}
		stayers := roster[:0]
		for _, s := range roster {
			emit("fees", s.id, term.id, at(112), max(0, rng.IntN(20)-16))
			if rng.Float64() > logistic(-2.5-0.4*s.ability-0.6*s.mood) {
				stayers = append(stayers, s)
			}
		}
		roster = stayers
	}
	return events, facts
}

func logistic(x float64) float64 { return 1 / (1 + math.Exp(-x)) }

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func must[T any](v T, err error) T {
	check(err)
	return v
}
