package kafkaio

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/twmb/franz-go/pkg/kmsg"
)

// CheckRights fails if the cluster says that this client may not read or write the given topics.
// Otherwise a missing right could stay hidden until a boundary. A cluster that will not say is taken on trust.
func (c *Client) CheckRights(ctx context.Context, read, write []string) error {
	request := metadataRequest(slices.Compact(slices.Sorted(slices.Values(slices.Concat(read, write)))))
	request.IncludeTopicAuthorizedOperations = true
	response, err := c.metadata(ctx, request)
	if err != nil {
		return fmt.Errorf("listing Kafka topics: %w", err)
	}
	var missing []string
	for _, topic := range response.Topics {
		may := func(operation kmsg.ACLOperation) bool { return topic.AuthorizedOperations&(1<<operation) != 0 }
		// Whoever is told of a topic may describe it, so without that bit the field was not filled in.
		if topic.ErrorCode != 0 || !may(kmsg.ACLOperationDescribe) {
			continue
		}
		if slices.Contains(read, *topic.Topic) && !may(kmsg.ACLOperationRead) {
			missing = append(missing, "Read on "+*topic.Topic)
		}
		if slices.Contains(write, *topic.Topic) && !may(kmsg.ACLOperationWrite) {
			missing = append(missing, "Write on "+*topic.Topic)
		}
	}
	if len(missing) > 0 {
		slices.Sort(missing)
		return fmt.Errorf("%w: %s", errNoRights, strings.Join(missing, ", "))
	}
	return nil
}
