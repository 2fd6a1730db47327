package ledger_test

import (
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"termrisk/state/codec/ledger"
	"termrisk/student"
)

var start = time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC)

func rules() *student.Rules {
	var terms []student.Term
	for i, id := range []string{"T0", "T1", "T2", "T3"} {
		terms = append(terms, student.Term{ID: id, Starts: start.AddDate(0, 0, 10*i)})
	}
	return &student.Rules{
		Calendar: student.NewCalendar(terms, time.UTC, 1), Scale: student.Scale{Letters: student.USLetters()},
		Attributes: []student.Attribute{{Name: "x", Type: student.Category}},
	}
}

// randomFacts makes many versions of a few things, each at a time of its own.
func randomFacts(random *rand.Rand, names *student.Names, n int) []student.Fact {
	name := func(options ...string) student.Name { return names.Intern([]byte(options[random.IntN(len(options))])) }
	facts := make([]student.Fact, n)
	for i := range facts {
		f := student.Fact{
			Kind: student.Kind(random.IntN(int(student.KindErasure))), Term: name("T0", "T1", "T2", "T3", "gone"), Undated: random.IntN(8) == 0,
			Time: start.Add(time.Duration(random.IntN(50*24)-240)*time.Hour + time.Duration(i)).UnixNano(),
		}
		switch f.Kind {
		case student.KindStatus:
			f.Code = []student.Code{student.Enrolled, student.Enrolled, student.OnLeave, student.Withdrawn}[random.IntN(4)]
		case student.KindAttribute:
			f.Subject, f.Text = name("x"), name("é", "ö", "other")
		case student.KindGroup:
			f.Text = name("Arts", "Architecture")
		case student.KindGrade:
			f.Subject = name("C1", "C10")
			f.Text = name("A", "B-", "W")
			f.Weight = random.Float64()
		case student.KindMeeting:
			f.Subject = name("", "C1")
			f.Meeting = name("1", "2")
			f.Code = student.Present + student.Code(random.IntN(4))
		case student.KindInvoice:
			f.Term = 0
			f.Subject = name("i1", "i2")
			f.Value = student.DayNumber(start)
			f.Weight = float64(random.IntN(3)-1) * 0.07
		default:
			f.Value, f.Weight = float64(1+random.IntN(5)), 5
		}
		if random.IntN(10) == 0 {
			f.Code = student.Retracted
		}
		facts[i] = f
	}
	return facts
}

// Merging drops versions for good, so it must never drop one that a later arrival makes relevant.
func TestALedgerDependsOnlyOnTheSetOfFacts(t *testing.T) {
	for seed := range uint64(300) {
		random := rand.New(rand.NewPCG(seed, 0))
		names := student.NewNames(rules())
		codec := ledger.NewCodec(names)
		history := student.NewHistory(rules(), names)
		facts := randomFacts(random, names, 1+random.IntN(400))
		for i := range facts {
			if seed%2 == 0 { // a student with three ids
				facts[i].SentAs = names.Intern([]byte([]string{"", "card-1", "card-2"}[random.IntN(3)]))
			}
		}
		history.Load(facts)
		whole := codec.Encode(nil, history.Stored())
		counted := slices.Clone(history.Facts())

		facts = append(facts, facts[:len(facts)/3]...)
		random.Shuffle(len(facts), func(i, j int) { facts[i], facts[j] = facts[j], facts[i] })
		var stored []byte
		for part := range slices.Chunk(facts, 1+random.IntN(20)) {
			before, err := codec.Decode(nil, stored)
			require.NoError(t, err)
			history.Load(append(before, part...))
			stored = codec.Encode(nil, history.Stored())
		}
		require.Equal(t, whole, stored, "seed %d", seed)
		require.Equal(t, counted, history.Facts(), "seed %d", seed)
	}
}

func TestBlocksGiveEachStudentTheirFactsInOrder(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	names := student.NewNames(rules())
	batch, want := ledger.NewBatch(names), map[string][]student.Fact{}
	var blocks [][]byte
	for range 5 {
		for range 200 {
			id := string(rune('a' + random.IntN(9)))
			facts := randomFacts(random, names, 1+random.IntN(3))
			batch.Add(0, []byte(id), facts)
			want[id] = append(want[id], facts...)
		}
		block, records := batch.Take(nil, 0)
		require.Equal(t, 200, records)
		blocks = append(blocks, block)
	}
	byStudent := ledger.NewFactsByStudent(names)
	require.NoError(t, byStudent.Load(blocks))
	require.Len(t, byStudent.Students, len(want))
	for i, id := range byStudent.Students {
		require.Equal(t, want[id], byStudent.Facts(i))
	}
}

// Stored state must stay readable, so these bytes and this page may never change.
func TestTheStoredFormatIsFixed(t *testing.T) {
	names := student.NewNames(rules())
	grade := student.Fact{
		Kind: student.KindGrade, Term: student.TermName(1), Subject: names.Intern([]byte("T1-ART")), Text: names.Intern([]byte("B+")), Weight: 3, Time: 2e9,
	}
	const stored = "\x01\x98\xc4\x01\x00\x02T1\x02\x00\x06T1-ART\x03\x00\x02B+\x03\x06\x04"
	require.Equal(t, stored, string(ledger.NewCodec(names).Encode(nil, []student.Fact{grade})))
	require.Equal(t, 1853, ledger.PageOf("S0000001"))
}

func FuzzStoredBytesNeverPanic(f *testing.F) {
	names := student.NewNames(rules())
	facts := randomFacts(rand.New(rand.NewPCG(1, 0)), names, 30)
	batch := ledger.NewBatch(names)
	batch.Add(0, []byte("a"), facts)
	block, _ := batch.Take(nil, 0)
	f.Add(block)
	f.Add(ledger.NewCodec(names).Encode(nil, facts))
	f.Fuzz(func(t *testing.T, stored []byte) {
		names := student.NewNames(rules())
		_ = ledger.NewFactsByStudent(names).Load([][]byte{stored})
		codec := ledger.NewCodec(names)
		history := student.NewHistory(rules(), names)
		facts, err := codec.Decode(nil, stored)
		if err != nil {
			return
		}
		history.Load(facts)
		history.Career("a", student.AtStart)
		again, err := codec.Decode(nil, codec.Encode(nil, facts))
		require.NoError(t, err)
		require.Len(t, again, len(facts))
	})
}

// An export relies on that.
func TestAThingHasOneUndatedVersionAmongAllAStudentsIDs(t *testing.T) {
	names := student.NewNames(rules())
	own := student.Fact{Kind: student.KindStatus, Term: student.TermName(0), Code: student.OnLeave, Undated: true, Time: 2}
	old := own
	old.SentAs, old.Time = names.Intern([]byte("card-1")), 1
	history := student.NewHistory(rules(), names)
	history.Load([]student.Fact{own, old})
	require.Len(t, history.Stored(), 2)
	require.Equal(t, []student.Fact{own}, history.Facts())
}
