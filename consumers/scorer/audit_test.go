package scorer_test

import (
	"testing"

	"github.com/twmb/franz-go/pkg/kadm"

	"termrisk/internal/testbed"
)

func TestOffsetsAreMirroredForLagTools(t *testing.T) {
	bed, _ := testbed.SteppedClass(t)
	bed.Until(func() bool {
		offsets, err := kadm.NewClient(bed.Kafka).FetchOffsets(t.Context(), bed.Config.Kafka.Group)
		total := int64(0)
		offsets.Each(func(o kadm.OffsetResponse) { total += o.At })
		return err == nil && total == 16*3+1
	})
}
