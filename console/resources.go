package console

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"net/http"
	"net/url"
	"slices"
	"strconv"

	"termrisk/events"
	"termrisk/live/query"
)

type statusPage struct {
	*query.Status
	Runs []*events.Run `json:"runs"` // that completed, newest first
}

func (c *console) status(r *request) (any, error) {
	status, err := c.reader.Status(r.Context())
	return statusPage{Status: status, Runs: c.reader.CompletedRuns()}, err
}

const usualPage, longestPage = 50, 1000

type flagsPage struct {
	*query.Flags
	wanted query.FlagQuery
}

func (c *console) flags(r *request) (any, error) {
	values := r.URL.Query()
	wanted := query.FlagQuery{Visible: r.viewer.sees}
	if values.Has("group") {
		wanted.Group = new(values.Get("group"))
	}
	var offsetErr, limitErr error
	wanted.Offset, offsetErr = wholeNumber(values, "offset", 0, 0, math.MaxInt32)
	wanted.Limit, limitErr = wholeNumber(values, "limit", usualPage, 1, longestPage)
	if err := cmp.Or(offsetErr, limitErr); err != nil {
		return nil, err
	}
	flags, err := c.reader.Flags(r.Context(), wanted)
	if err != nil {
		return nil, err
	}
	var ids []string
	for _, f := range flags.Flags {
		ids = append(ids, f.Student)
	}
	return flagsPage{flags, wanted}, c.audit.record(r, true, ids...)
}

func wholeNumber(values url.Values, name string, usual, low, high int) (int, error) {
	if !values.Has(name) {
		return usual, nil
	}
	n, err := strconv.Atoi(values.Get(name))
	if err != nil || n < low || n > high {
		return 0, &problem{http.StatusBadRequest, fmt.Sprintf("%s must be a whole number from %d to %d.", name, low, high)}
	}
	return n, nil
}

// Chosen reports whether the page is of one group, and this one.
func (p flagsPage) Chosen(group string) bool {
	return p.wanted.Group != nil && *p.wanted.Group == group
}

// OfEveryone reports whether no group was chosen.
func (p flagsPage) OfEveryone() bool { return p.wanted.Group == nil }

// Everyone counts the flags that the viewer may see.
func (p flagsPage) Everyone() (count int) {
	for _, group := range p.Groups {
		count += group.Flagged
	}
	return count
}

// First and Last count from 1.
func (p flagsPage) First() int { return p.Offset + 1 }
func (p flagsPage) Last() int  { return p.Offset + len(p.Flags.Flags) }

// Link leads some pages on or back, and is empty past either end.
func (p flagsPage) Link(pages int) string {
	offset := p.Offset + pages*p.wanted.Limit
	if offset <= -p.wanted.Limit || pages > 0 && offset >= p.Total {
		return ""
	}
	values := url.Values{"offset": {strconv.Itoa(max(offset, 0))}, "limit": {strconv.Itoa(p.wanted.Limit)}}
	if p.wanted.Group != nil {
		values.Set("group", *p.wanted.Group)
	}
	return "/console/flags?" + values.Encode()
}

type studentPage struct {
	*query.Student
	CovariateNames []string `json:"-"`
}

// errNoStudent is the one answer for a student who is unknown, erased or someone else's.
var errNoStudent = &problem{http.StatusNotFound, "There is no student with this id among those that you may see. Ids are matched exactly, in letter case too."}

func (c *console) student(r *request) (any, error) {
	s, err := c.reader.Student(r.Context(), r.URL.Query().Get("id"), query.Advisor)
	if errors.Is(err, query.ErrUnknown) || errors.Is(err, query.ErrErased) {
		return nil, errNoStudent
	} else if err != nil {
		return nil, err
	}
	allowed := r.viewer.sees(s.Group)
	if err := c.audit.record(r, allowed, s.ID); err != nil {
		return nil, err
	}
	if !allowed {
		return nil, errNoStudent
	}
	return studentPage{s, c.reader.CovariateNames(query.Advisor)}, nil
}

// Current is the student's latest score, or nil if they are off the roster.
func (p studentPage) Current() *query.Score {
	if n := len(p.Scores); n > 0 && p.Scores[n-1].Hazard != nil {
		return &p.Scores[n-1]
	}
	return nil
}

// NewestFirst lists the scores.
func (p studentPage) NewestFirst() []query.Score {
	scores := slices.Clone(p.Scores)
	slices.Reverse(scores)
	return scores
}

type scorecardsPage struct {
	Scorecards []query.Scorecard `json:"scorecards"`
	// Shown is the one that the page gives in full.
	Shown *query.Scorecard `json:"-"`
}

func (c *console) scorecards(r *request) (any, error) {
	cards, err := c.reader.Scorecards(r.Context())
	page := scorecardsPage{Scorecards: cards}
	wanted := r.URL.Query().Get("run")
	if at := slices.IndexFunc(cards, func(s query.Scorecard) bool { return s.RunResult != nil && (wanted == "" || s.Run == wanted) }); at >= 0 {
		page.Shown = &cards[at]
	}
	return page, err
}
