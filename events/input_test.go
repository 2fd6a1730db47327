package events_test

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"termrisk/config"
	"termrisk/events"
	"termrisk/internal/kafkaio"
	"termrisk/student"
)

var arrived = time.Date(2025, 1, 10, 12, 0, 0, 0, time.UTC)

type input struct {
	decoder *events.NativeDecoder
	names   *student.Names
}

func newInput(t testing.TB, feed student.Feed) input { return newInputSince(t, feed, "2024-08-26") }

func newInputSince(t testing.TB, feed student.Feed, firstStart string) input {
	cfg, err := config.Parse([]byte(`
terms: [{id: 2024-FA, starts: ` + firstStart + `}, {id: 2025-SP, starts: 2025-01-13}]
attributes: {entry_marks: {type: number, domain: academic}, sex: {type: category, audit_only: true}}`))
	require.NoError(t, err)
	names := student.NewNames(cfg.Rules)
	return input{events.NewDecoder(feed, cfg.Rules, names), names}
}

func (in input) decode(t testing.TB, value []byte) (id string, facts []student.Fact, problem *events.Problem) {
	err := in.decoder.Decode(t.Context(), &kafkaio.Message{Value: value, Time: arrived.UnixNano()}, func(i []byte, f []student.Fact) {
		id, facts = string(i), append(facts, f...)
	})
	problem, isProblem := errors.AsType[*events.Problem](err)
	require.Equal(t, err != nil, isProblem, "a native record has no passing errors")
	return id, facts, problem
}

func TestBadRecordsGiveTheirCauseAndNeverTheirContent(t *testing.T) {
	const who = `{"student_id":"SECRET","term":"2024-FA",`
	for _, c := range []struct {
		feed  student.Feed
		value string
		cause student.Cause
		says  string
	}{
		{student.Grades, `SECRET`, student.Unreadable, "not one JSON object"},
		{student.Grades, `["SECRET"]`, student.Unreadable, "not one JSON object"},
		{student.Grades, who + `"course":"C","grade":"A"} SECRET`, student.Unreadable, "not one JSON object"},
		{student.Grades, who + `"x":` + strings.Repeat("[", 400), student.Unreadable, "nested at most"},
		{student.Grades, who + `"x":"` + strings.Repeat("x", events.MaxRecordBytes) + `"}`, student.OverLimit, "larger than 1 MiB"},
		{student.Grades, `{"term":"2024-FA","course":"SECRET","grade":"A"}`, student.MissingField, "student_id is missing"},
		{student.Grades, `{"student_id":1.5e17,"term":"2024-FA","course":"C","grade":"A"}`, student.Unreadable, "student_id must be text"},
		{student.Grades, `{"student_id":"S","term":"SECRET","course":"C","grade":"A"}`, student.UndeclaredTerm, "term is not declared"},
		{student.Grades, who + `"course":"C","grade":"SECRET"}`, student.UnknownValue, "grades.letters"},
		{student.Grades, who + `"course":"C","grade":3.5}`, student.UnknownValue, "grades.numeric"},
		{student.Grades, who + `"course":{"SECRET":1},"grade":"A"}`, student.Unreadable, "course must be a single value"},
		{student.Grades, who + `"course":"` + strings.Repeat("SECRET", 50) + `","grade":"A"}`, student.OverLimit, "course is longer"},
		{student.Grades, who + "\"course\":\"\xffSECRET\",\"grade\":\"A\"}", student.Unreadable, "not UTF-8"},
		{student.Grades, who + `"course":"C","grade":"A","credits":-1}`, student.OutOfRange, "credits"},
		{student.Grades, who + `"course":"C","grade":"A","credits":"NaN"}`, student.Unreadable, "credits is not a number"},
		{student.Grades, who + `"course":"C","grade":"A","time":"2025-01-11T12:00:01Z"}`, student.FutureTime, "over a day after"},
		{student.Grades, who + `"course":"C","grade":"A","time":"0001-01-01T00:00:00Z"}`, student.OutOfRange, "1900"},
		{student.Grades, who + `"course":"C","grade":"A","time":"2025-01-01"}`, student.Unreadable, "RFC 3339"},
		{student.Grades, who + `"course":"C","deleted":"SECRET"}`, student.UnknownValue, "neither true nor false"},
		{student.Enrolment, who + `"status":"SECRET"}`, student.UnknownValue, "one of enrolled, leave"},
		{student.Enrolment, who + `"group":"G"}`, student.MissingField, "status is missing"},
		{student.Enrolment, who + `"status":"enrolled","term_index":1.5}`, student.OutOfRange, "whole number"},
		{student.Enrolment, who + `"status":"enrolled","entry_marks":"SECRET"}`, student.UnknownValue, "entry_marks is not a number"},
		{student.Attendance, who + `"status":"present"}`, student.MissingField, "meeting is missing"},
		{student.Attendance, who + `"attended":5,"scheduled":4}`, student.OutOfRange, "more than scheduled"},
		{student.Attendance, who + `"meeting":"M","status":"late","attended":1}`, student.Unreadable, "comes with totals"},
		{student.Fees, who + `"months_in_arrears":-1}`, student.OutOfRange, "months_in_arrears"},
		{student.Fees, who + `"invoice":"I","due_date":"SECRET","outstanding":1}`, student.Unreadable, "due_date is not a date"},
		{student.Fees, who + `"due_date":"2024-09-01","outstanding":1}`, student.MissingField, "invoice is missing"},
	} {
		_, facts, problem := newInput(t, c.feed).decode(t, []byte(c.value))
		require.NotNil(t, problem, c.says)
		assert.Empty(t, facts)
		assert.Equal(t, c.cause, problem.Cause, c.says)
		assert.Contains(t, problem.Error(), c.says)
		assert.NotContains(t, problem.Error(), "SECRET")
	}
}

func TestATombstoneSaysHowToRetract(t *testing.T) {
	_, _, problem := newInput(t, student.Grades).decode(t, nil)
	assert.ErrorContains(t, problem, `"deleted": true`)
}

func TestARecordIsDatedByItsTimeOrElseByKafka(t *testing.T) {
	in := newInput(t, student.Grades)
	_, facts, _ := in.decode(t, []byte(`{"student_id":"S","term":"2024-fa","course":"C","grade":"b+","time":"2025-01-11t17:30:00+05:30"}`))
	assert.Equal(t, []student.Fact{{
		Kind: student.KindGrade, Term: student.TermName(0), Subject: in.names.Intern([]byte("C")), Text: in.names.Intern([]byte("b+")),
		Weight: 1, Time: arrived.Add(24 * time.Hour).UnixNano(),
	}}, facts)
	_, facts, _ = in.decode(t, []byte(`{"student_id":"S","term":"2024-FA","course":"C","grade":"A","time":null}`))
	assert.True(t, facts[0].Undated)
	assert.Equal(t, arrived.UnixNano(), facts[0].Time)
}

func TestTimesOnOneDayAreReadAsTheStandardLibraryReadsThem(t *testing.T) {
	in := newInputSince(t, student.Fees, "1969-09-01") // or the earlier day would be a placeholder
	for _, day := range []string{"1969-12-31", "2024-02-29"} {
		for _, clock := range []string{"13:00:00", "00:00:00", "23:59:59", "24:00:00", "09:60:00", "09:00:60", "0x:00:00", "09:41:07"} {
			text := day + "T" + clock + "Z"
			_, facts, problem := in.decode(t, []byte(`{"student_id":"S","term":"2024-FA","months_in_arrears":0,"time":"`+text+`"}`))
			want, err := time.Parse(time.RFC3339, text)
			require.Equal(t, err == nil, problem == nil, text)
			if err == nil {
				assert.Equal(t, want.UnixNano(), facts[0].Time, text)
			}
		}
	}
}

func TestAnEnrolmentSpeaksOnlyOfTheDeclaredFieldsThatItCarries(t *testing.T) {
	in := newInput(t, student.Enrolment)
	kinds := func(rest string) (kinds []student.Kind) {
		_, facts, problem := in.decode(t, []byte(`{"student_id":"S","term":"2024-FA",`+rest))
		require.Nil(t, problem)
		for _, fact := range facts {
			kinds = append(kinds, fact.Kind)
		}
		return kinds
	}
	assert.Equal(t, []student.Kind{student.KindStatus, student.KindAttribute}, kinds(`"status":"enrolled","sex":"F","religion":"X","scheduled":9}`))
	assert.Equal(t, []student.Kind{student.KindGroup}, kinds(`"group":"Arts","deleted":true}`))
	assert.Len(t, kinds(`"deleted":true}`), 5, "status, term_index, group and both attributes")
}

// An escape makes the decoder leave its fast path, so the same record is read both ways. What is
// accepted must also come back unchanged from AppendJSON, which is how files reach the service.
func FuzzNativeRecords(f *testing.F) {
	f.Add(uint8(0), []byte(`{"student_id":12345678901234567,"term":"2024-FA","status":"Leave","term_index":2,"sex":"é","entry_marks":"7e1"}`))
	f.Add(uint8(1), []byte(` { "student_id" : "S", "term":"2025-SP", "course":101, "grade":"A", "credits":1.5, "x":null, "deleted":false } `))
	f.Add(uint8(2), []byte(`{"student_id":"S","term":"2024-FA","attended":3,"scheduled":4,"time":"2024-12-01T00:00:00.5Z"}`))
	f.Add(uint8(3), []byte(`{"student_id":"S\n","invoice":"I","invoice":null,"due_date":"2024-09-01","outstanding":-2.5,"y":[{}]}`))
	var inputs [student.FeedCount]input
	for feed := range student.FeedCount {
		inputs[feed] = newInput(f, feed)
	}
	f.Fuzz(func(t *testing.T, feed uint8, value []byte) {
		in := inputs[feed%4]
		in.names.Reset()
		slowID, slowFacts, slowProblem := in.decode(t, bytes.Replace(value, []byte("{"), []byte(`{"\t":0,`), 1))
		id, facts, problem := in.decode(t, value)
		require.Equal(t, slowProblem == nil, problem == nil)
		require.Equal(t, slowID, id)
		require.Equal(t, slowFacts, facts)
		if problem == nil {
			againID, again, _ := in.decode(t, in.decoder.Reader.AppendJSON(nil, in.decoder.Record))
			require.Equal(t, id, againID)
			require.Equal(t, facts, again)
		}
	})
}

func BenchmarkNativeDecoder(b *testing.B) {
	in := newInput(b, student.Attendance)
	messages := make([]kafkaio.Message, 4096)
	for i := range messages {
		messages[i] = kafkaio.Message{Time: arrived.UnixNano(), Value: fmt.Appendf(nil,
			`{"student_id":"S%09d","term":"2024-FA","time":"2024-09-%02dT09:%02d:00Z","course":"CRS-%d","meeting":"2024-09-%02[2]d","status":"%[5]s"}`,
			i*7919, 1+i/200, i%60, 1000+i*31%200, student.MarkWords[1+i*i%7%4])}
	}
	ctx, emit := b.Context(), func([]byte, []student.Fact) {}
	for i := 0; b.Loop(); i++ {
		if err := in.decoder.Decode(ctx, &messages[i%len(messages)], emit); err != nil {
			b.Fatal(err)
		}
	}
}
