package kernel

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"
	"sync"

	"github.com/viterin/vek/vek32"

	"termrisk/internal/parallel"
	"termrisk/scoring/model"
	"termrisk/scoring/model/calibrated"
)

const (
	// maxStored is the most leavers, and the most stayers, kept for one term_index. It bounds the
	// time that a hazard takes and the size of the file.
	maxStored = 4000
	// steps is how many stored units make a standard deviation. Values are whole numbers, so that
	// distances are exact, and ties the same on every processor.
	steps = 20
)

// Neighbours scores a row by the share of leavers among the nearest stored rows of its term_index.
// How many count as nearest is the square root of how many are stored.
type Neighbours struct {
	Scale  model.Scale     `json:"scale"`
	Groups model.Baselines `json:"group_of_index"`
	Stored []Group         `json:"groups"`
}

// Group is stored rows: the stayers, then the leavers.
type Group struct {
	Stayers int `json:"stayers"`
	Leavers int `json:"leavers"`
	// Values has each column of every row, and then every row's squared length.
	Values []float32 `json:"values"`
}

func (n *Neighbours) appendPoint(point []float32, x []float64) []float32 {
	for j := range x {
		point = append(point, float32(math.Round(steps*n.Scale.Standard(j, x[j]))+0))
	}
	return point
}

// search is the scratch space of one query.
type search struct {
	point     []float32
	distances [2 * maxStored]float32
}

var searches = sync.Pool{New: func() any { return &search{} }}

// Score implements model.Scorer.
func (n *Neighbours) Score(index int, x []float64) float64 { return n.scoreWithout(index, x, nil) }

// scoreWithout leaves some stored rows of the group out.
func (n *Neighbours) scoreWithout(index int, x []float64, leftOut []int) float64 {
	s := searches.Get().(*search)
	g := &n.Stored[n.Groups.Of(index)]
	defer searches.Put(s)
	// |a-b|² is |a|² - 2ab + |b|², and all of it but |a|² is one product with the stored values.
	s.point = n.appendPoint(s.point[:0], x)
	var own float32
	for j, z := range s.point {
		own += z * z
		s.point[j] = -2 * z
	}
	s.point = append(s.point, 1)
	distances := vek32.MatMul_Into(s.distances[:], s.point, g.Values, len(s.point))
	vek32.AddNumber_Inplace(distances, own)
	for _, at := range leftOut {
		distances[at] = math.MaxFloat32
	}
	var stayers, leavers distanceHistogram
	stayers.add(distances[:g.Stayers])
	leavers.add(distances[g.Stayers:])
	var stayed, left float64
	k := math.Sqrt(float64(len(distances)))
	for bin := 0; stayed+left < k && bin < len(stayers)-1; bin++ {
		stayed += float64(stayers[bin])
		left += float64(leavers[bin])
	}
	return math.Log((left + 1) / (stayed + 1))
}

// distanceHistogram counts squared distances by the leading bits of their floating-point form, in steps of at
// most 3%. Walking outwards then finds the nearest without a sort. The last bin is out of reach.
type distanceHistogram [1024]uint16

func (s *distanceHistogram) add(distances []float32) {
	const shift, nearest = 23 - 5, 0x3f800000 // keep five bits of the fraction; the bits of 1
	for _, d := range distances {
		bits := max(int32(math.Float32bits(d)), nearest)
		s[min((bits-nearest)>>shift, int32(len(s)-1))]++
	}
}

// Check implements model.Scorer.
func (n *Neighbours) Check(columns int) error {
	misfits := func(g Group) bool {
		rows := g.Stayers + g.Leavers
		inRange := min(g.Stayers, g.Leavers) >= 0 && max(g.Stayers, g.Leavers) <= maxStored
		return !inRange || rows == 0 || len(g.Values) != rows*(columns+1)
	}
	if slices.ContainsFunc(n.Stored, misfits) {
		return errors.New("its stored rows do not fit its columns")
	}
	return cmp.Or(n.Scale.Check(columns), n.Groups.Check(len(n.Stored)))
}

// Nearest stores a sample of the rows, and calibrates on scores that leave a student's own rows out.
func Nearest(ctx context.Context, data *model.Data, options model.Options) (*calibrated.Model, error) {
	n := &Neighbours{Scale: model.NewDistanceScale(data), Groups: model.NewBaselines(data)}
	type owner struct{ group, student int }
	students := data.Students()
	places := map[owner][]int{}
	for group := range n.Groups.Count() {
		members := data.Where(func(i int) bool { return n.Groups.Of(data.Indexes[i]) == group })
		rows := sampleClasses(data, members, maxStored, options.Random(group))
		n.store(data, rows)
		for at, i := range rows {
			key := owner{group, students[i]}
			places[key] = append(places[key], at)
		}
	}
	scores := make([]float64, len(data.Rows))
	parallel.Spans(len(scores), model.SpanRows, func(from, to int) {
		for i := from; i < to && ctx.Err() == nil; i++ {
			ownRows := places[owner{n.Groups.Of(data.Indexes[i]), students[i]}]
			scores[i] = n.scoreWithout(data.Indexes[i], data.At(i), ownRows)
		}
	})
	return calibrated.Platt(ctx, data, n, scores)
}

// store adds a group. It sorts the rows by outcome and value, so their order says nothing of student ids.
func (n *Neighbours) store(data *model.Data, rows []int) {
	slices.SortStableFunc(rows, func(a, b int) int {
		return cmp.Or(cmp.Compare(data.Events[a], data.Events[b]), slices.Compare(data.At(a), data.At(b)))
	})
	g := Group{Values: make([]float32, len(rows)*(len(data.Columns)+1))}
	for at, i := range rows {
		g.Leavers += int(data.Events[i])
		for j, z := range n.appendPoint(nil, data.At(i)) {
			g.Values[j*len(rows)+at] = z
			g.Values[len(data.Columns)*len(rows)+at] += z * z
		}
	}
	g.Stayers = len(rows) - g.Leavers
	n.Stored = append(n.Stored, g)
}
