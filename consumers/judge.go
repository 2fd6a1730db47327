package consumers

import (
	"cmp"
	"context"
	"math"
	"slices"
	"unique"

	"github.com/zeebo/xxh3"

	"termrisk/events"
	"termrisk/internal/kafkaio"
	"termrisk/scoring"
	"termrisk/state"
	"termrisk/state/codec/history"
	"termrisk/state/codec/roster"
	"termrisk/student"
)

// judge is one goroutine of a pass. It updates said as it goes: if publishing then fails, the whole
// tenure is dropped with it.
type judge struct {
	*pass
	writer  *kafkaio.Writer
	scorer  *scoring.Scorer
	entries []roster.Entry
	row     student.Row

	at            string // the time of its changes
	change, score kafkaio.Message
	changes       parcel
	flagsChanged  bool
	archive       *archivist
}

func newJudge(p *pass, w *kafkaio.Writer) *judge {
	j := &judge{pass: p, writer: w, scorer: p.scoredBy.NewScorer(), archive: &archivist{chunks: map[int][]byte{}}}
	p.archives = append(p.archives, j.archive)
	return j
}

// publish judges some pages. Their changes go into the outbox, with the flags, before Kafka hears of
// them, so that whoever sends them sends the same bytes. It returns the parcel's name, if there is one.
func (j *judge) publish(ctx context.Context, pages []page) (name string, err error) {
	now := j.now()
	j.at, j.change.Time, j.score.Time, j.changes = events.FormatTime(now), now.UnixNano(), now.UnixNano(), j.changes[:0]
	if err := j.archive.begin(ctx, j.pass, pages, now); err != nil {
		return "", err
	}
	write := state.Write{Flags: map[int][]byte{}}
	for i := range pages {
		j.flagsChanged = false
		if err := cmp.Or(j.archive.beginPage(i), j.judgePage(&pages[i])); err != nil {
			return "", err
		}
		if j.archive.endPage(pages[i].number, j.said); j.flagsChanged {
			write.Flags[pages[i].number] = j.said.packFlags(pages[i].number)
		}
	}
	if len(j.changes) > 0 {
		name = parcelName(now)
		write.Post = map[string][]byte{name: j.changes.pack()}
	}
	if len(write.Flags) > 0 {
		if err := j.post.write(ctx, write); err != nil {
			return "", err
		}
	}
	return name, j.writer.Flush(ctx)
}

func (j *judge) judgePage(p *page) (err error) {
	if j.entries, err = roster.ReadMoment(j.entries[:0], p.content, student.BoundaryOf(j.term)); err != nil {
		return err
	}
	for n := range j.entries {
		entry := &j.entries[n]
		st, digest := j.said.of(p.number, entry.Student), xxh3.HashSeed(entry.Packed, j.salt)
		if st.seenIn = j.number; st.judged == digest || j.scope != everyone {
			continue
		}
		if err := entry.Unpack(&j.row, j.firstTerm); err != nil {
			return err
		}
		if st.judged = digest; p.scores != nil {
			j.judge(st, entry, p.scores[n])
		} else {
			j.judge(st, entry, scoring.ScoreOf(&j.row, j.scorer.Hazard(&j.row)))
		}
	}

	standings := j.said.pages[p.number]
	if len(standings) == len(j.entries) {
		return nil
	}
	var gone []string
	for id, st := range standings {
		if j.scope == erasedOnly && !j.view.Bars([]byte(id), st.publishedAt) {
			continue
		}
		if st.seenIn != j.number && (st.scored || st.raised || st.sequence == 0 || !st.sealed && j.view.Bars([]byte(id), 0)) {
			gone = append(gone, id)
		}
	}
	slices.Sort(gone)
	for _, id := range gone {
		if j.dismiss(id, standings[id]); standings[id].sequence == 0 {
			delete(standings, id)
		}
	}
	return nil
}

// judge publishes what is new about the student in j.row.
func (j *judge) judge(st *standing, entry *roster.Entry, score scoring.Score) {
	verdict := j.run.Thresholds.Judge(score)
	if t, changes := scoring.NextFlag(student.FlagAfter(st.sequence), scoring.Situation{OnRoster: true, Verdict: verdict, AtBoundary: j.boundary, HadScore: st.scored}); changes {
		explanation := j.scorer.Explain(&j.row, verdict.WonOnTie)
		change := events.Change{Transition: t, Explanation: &explanation}
		j.announce(st, score, &change)
	}
	m := &j.score
	m.Value = j.scores.Append(m.Value[:0], events.Score{Row: &j.row, Hazard: score.Hazard, Flagged: verdict.Flagged})
	digest := xxh3.Hash(m.Value)
	news := !st.scored || digest != st.digest
	j.archive.offer(&history.Entry{Student: score.Student, Flag: student.FlagAfter(st.sequence), Index: score.Index, Hazard: score.Hazard, Packed: entry.Packed}, news || j.boundary)
	if news {
		m.Key = append(m.Key[:0], score.Student...)
		j.writer.Add(j.Config.Topics.Scores, m)
		st.scored, st.hazard, st.digest, st.publishedAt = true, score.Hazard, digest, m.Time
		if st.group != score.Group {
			st.group = unique.Make(score.Group).Value() // a copy, which does not keep the page alive
		}
	}
}

// dismiss takes flag and score from a student who is off the roster.
func (j *judge) dismiss(id string, st *standing) {
	erased := j.view.Bars([]byte(id), st.publishedAt) // since the last score, even if it is lifted already
	if t, changes := scoring.NextFlag(student.FlagAfter(st.sequence), scoring.Situation{Erased: erased}); changes {
		change := events.Change{Transition: t}
		if erased {
			st.group, st.hazard = "", math.NaN()
		}
		j.announce(st, scoring.Score{Student: id, Group: st.group, Hazard: math.NaN()}, &change)
	}
	if st.scored {
		j.writer.Add(j.Config.Topics.Scores, &kafkaio.Message{Key: []byte(id), Time: j.score.Time})
	}
	if st.scored && !erased {
		j.archive.offer(&history.Entry{Student: id, Flag: student.FlagAfter(st.sequence), Hazard: math.NaN()}, true)
	}
	*st = standing{sequence: st.sequence, hazard: math.NaN(), sealed: j.view.Bars([]byte(id), 0)}
	j.flagsChanged = j.flagsChanged || st.sealed && st.sequence > 0
}

func (j *judge) announce(st *standing, score scoring.Score, c *events.Change) {
	c.Student, c.Group, c.Hazard, c.PreviousHazard = score.Student, score.Group, score.Hazard, st.hazard
	c.Term, c.Model, c.Run, c.Time, c.Threshold = j.run.Term, j.run.Model, j.run.Request, j.at, math.NaN()
	if threshold := j.run.Thresholds.For(score); threshold != nil {
		c.Threshold = threshold.Hazard
	}
	c.Encode(&j.change, j.Config.Namespace)
	j.changes.add(&j.change)
	j.writer.Add(j.Config.Topics.Changes, &j.change)
	j.said.setFlag(st, c.To.Sequence, c.To.IsRaised())
	j.said.countChange(c.To.IsRaised())
	j.flagsChanged = true
}
