package app_test

import (
	"bytes"
	"os"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"

	"termrisk/internal/testbed"
	"termrisk/live/admin"
	"termrisk/scoring"
	"termrisk/simulate"
	"termrisk/student"
)

func TestEveryTopicIsAsTheAsyncAPIFileSays(t *testing.T) {
	t.Parallel()
	college := testbed.Simulated(t, simulate.Options{Students: 300, Seed: 2, Meetings: 1})
	bed := testbed.New(t, college.YAML)
	bed.Serve(college.Fit(scoring.DefaultKind))
	bed.OpenTerm("2024-SP", false)
	bed.Publish(college)
	bed.CreateTopic(admin.FeedTopic(bed.Config.Topics.Of(student.Students)))
	bed.Send(bed.Config.Topics.Of(student.Students), `{"student_id":"applicant","group":"Arts"}`)
	bed.OpenTerm("2024-SP", false)
	bed.OpenTerm("2024-FA", false)
	topics, bad := bed.Config.Topics, `{"student_id":"nobody"}`
	bed.Send(topics.Of(student.Fees), bad)
	bed.Send(topics.Control, `{"action":"erase","student_id":"`+bed.Hear().Flagged[0]+`"}`)
	bed.Settle()

	text, err := os.ReadFile("../docs/asyncapi.yaml")
	require.NoError(t, err)
	type reference struct {
		Ref string `yaml:"$ref"`
	}
	var api struct {
		Channels map[string]struct {
			Address  string
			Messages struct {
				Record struct{ Payload, Headers reference }
			}
		}
		Components struct{ Schemas map[string]any }
	}
	require.NoError(t, yaml.Unmarshal(text, &api))
	require.Len(t, api.Channels, int(student.FeedCount)+5, "each feed, control, and the four topics for subscribers")
	compiler := jsonschema.NewCompiler()
	compiler.AssertFormat()
	require.NoError(t, compiler.AddResource("headers", api.Components.Schemas["cloudEventHeaders"]))

	for _, channel := range api.Channels {
		message, topic := channel.Messages.Record, strings.Replace(channel.Address, "{namespace}", bed.Config.Namespace, 1)
		schema, records := compiler.MustCompile("../docs/"+message.Payload.Ref), bed.Read(topic)
		require.NotEmpty(t, records, topic)
		for _, record := range records {
			if record.Value == nil && topic == topics.Scores {
				continue
			}
			value, err := jsonschema.UnmarshalJSON(bytes.NewReader(record.Value))
			require.NoError(t, err)
			require.Equal(t, string(record.Value) == bad, schema.Validate(value) != nil, "%s: %s: %v", topic, record.Value, schema.Validate(value))
			fields, headers := value.(map[string]any), map[string]any{}
			for name := range fields {
				require.True(t, schema.Properties[name] != nil || topic == topics.Of(student.Enrolment) || fields["status"] == "measured", "%s is not in the schema of %s", name, topic)
			}
			for _, header := range record.Headers {
				headers[header.Key] = string(header.Value)
			}
			if message.Headers.Ref != "" {
				require.NoError(t, compiler.MustCompile("headers").Validate(headers))
				require.Equal(t, fields["id"], headers["ce_id"])
			}
			if topic == topics.Changes || topic == topics.Scores {
				require.Equal(t, fields["student_id"], string(record.Key))
				for _, private := range []string{"first_generation", "first generation", "commute", "sex"} {
					require.NotContains(t, string(record.Value), private)
				}
			}
		}
	}
}
