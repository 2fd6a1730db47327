package release

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kmsg"

	"termrisk/internal/testbed/servers"
)

// This file is the recipe for testdata/v1, and runs only under -record.

const releaseCommit = "29c42d1"

// buildRelease takes the release's source out of git into a folder, and builds it.
func buildRelease(dir, binary string) error {
	archive := filepath.Join(dir, "source.tar")
	if err := servers.Run("git", "-C", servers.Root(), "archive", "--output", archive, releaseCommit); err != nil {
		return err
	}
	if err := servers.Run("tar", "-x", "-f", archive, "-C", dir); err != nil {
		return err
	}
	return servers.Build(dir, binary)
}

// recordModels fits every kind to one simulated college, and stores a smaller one to predict.
func recordModels(t *testing.T) {
	require.NoError(t, os.RemoveAll(stored("models")))
	training := filepath.Join(t.TempDir(), "college")
	run(t, nil, "simulate", "--students", "300", "--intakes", "2", "--totals", "--seed", "1", "--out", training)
	for _, kind := range kinds {
		file := filepath.Join(t.TempDir(), "model.json")
		run(t, nil, "fit", "--data", training, "--kind", kind, "--out", file)
		model, err := os.ReadFile(file)
		require.NoError(t, err)
		save(t, "models/"+kind+".json.gz", model)
	}
	run(t, nil, "simulate", "--students", "12", "--intakes", "2", "--totals", "--seed", "2", "--out", stored("models/college"))
	require.NoError(t, os.Remove(stored("models/college/truth.csv")))
}

// recordDeployment lives through two boundaries, kills the service in the middle of its work, and stores
// what the servers then hold.
func recordDeployment(t *testing.T) {
	require.NoError(t, os.RemoveAll(stored("deployment")))
	save(t, configFile, []byte(collegeConfig))
	d := newDeployment(t)
	replica := d.serve()

	terms := college()
	for _, records := range terms[:4] {
		d.publish(records)
	}
	d.pushNewModel("ridge")
	d.run("open-term", firstRun)
	d.publish(terms[4])
	d.pushNewModel("logistic")
	d.run("open-term", secondRun)
	d.pushNewModel("tree") // for the next boundary

	flags := d.run("flags")
	for _, id := range []string{erasedStudent, liftedStudent, clearedStudent, leavingStudent} {
		require.Contains(t, flags, "\n"+id+",")
	}
	d.publish(feeds{"grades": {finalGrade(clearedStudent, "A", "2022-09-20T09:00:00Z")}})
	d.run("erase", erasedStudent)
	for _, action := range []string{"erase", "lift_erasure"} { // not by the command, which stamps them with the present
		request := feeds{}
		request.add("control", liftedStudent, `"action":%q`, action)
		d.publish(request)
		d.settle()
	}
	returning := feeds{}
	returning.add("enrolment", liftedStudent, `"term":%q,"status":"enrolled"`, secondRun)
	returning.add("enrolment", erasedStudent, `"term":%q,"status":"enrolled"`, secondRun) // to be ignored
	d.publish(returning)
	d.publish(feeds{"control": {fmt.Sprintf(`{"action":"open_term","term":%q}`, heldTerm)}})
	d.settle()
	require.Len(t, d.status().Held, 1)
	d.get("/api/v1/student?id=" + clearedStudent) // for the audit topic
	d.awaitScorecard()

	d.leaveChangeInOutbox()
	d.killWithFactsInInbox(replica)
	save(t, snapshotFile, []byte(indented(t, d.snapshot())))
}

// publishedAt is the Kafka timestamp of the latest input. It is in the past, as a lifted erasure hides
// whatever is stamped before it, and the tests must pass on a clock that is behind the recorder's.
var publishedAt = time.Date(2022, 9, 25, 0, 0, 0, 0, time.UTC)

// publish sends each student's records to one partition, where their order settles ties.
func (d *deployment) publish(records feeds) {
	publishedAt = publishedAt.Add(time.Minute)
	for feed, values := range records {
		topic := "campus." + feed
		partitions := len(d.broker.PartitionInfos(topic))
		var batch []record
		for _, value := range values {
			key, _, _ := strings.Cut(strings.TrimPrefix(value, `{"student_id":"`), `"`)
			partition := int(key[len(key)-1]) % partitions
			batch = append(batch, record{Partition: int32(partition), Time: publishedAt.UnixMilli(), Key: raw(key), Value: raw(value)})
		}
		d.writeRecords(topic, batch...)
	}
}

func (d *deployment) pushNewModel(kind string) {
	file := filepath.Join(d.t.TempDir(), "model.json")
	d.run("fit", "--kind", kind, "--out", file)
	d.run("model", "push", file)
}

func (d *deployment) awaitScorecard() {
	servers.Eventually(d.t, patience, func() error {
		for _, r := range d.readRecords("campus.risk.runs") {
			if strings.Contains(string(r.Value), `"measured"`) {
				return nil
			}
		}
		return errors.New("no run has been measured")
	})
}

// leaveChangeInOutbox clears a flag while Kafka refuses changes, and takes the score that goes with it.
func (d *deployment) leaveChangeInOutbox() {
	const untilRemoved = -1
	refusal := d.broker.Fault(kfake.Fault{Keys: []kmsg.Key{kmsg.Produce}, Topic: changesTopic, Err: kerr.NotEnoughReplicas, Count: untilRemoved})
	d.t.Cleanup(refusal.Remove)
	scores := len(d.readRecords("campus.risk.scores"))
	leaving := feeds{}
	leaving.add("enrolment", leavingStudent, `"term":%q,"status":"withdrawn"`, secondRun)
	d.publish(leaving)
	d.awaitKeys("*:outbox", true)
	servers.Eventually(d.t, patience, func() error {
		if len(d.readRecords("campus.risk.scores")) == scores {
			return errors.New("the score has not been taken back")
		}
		return nil
	})
}

// killWithFactsInInbox sends facts that cannot move a flag, which the service leaves to gather for a moment.
func (d *deployment) killWithFactsInInbox(replica *servers.Process) {
	d.awaitKeys("*:inbox", false)
	waiting := feeds{}
	waiting.add("attendance", waitingStudent, `"term":%q,"course":"C1","meeting":"1","status":"absent","time":"2022-09-05T11:00:00Z"`, secondRun)
	waiting.add("attendance", waitingStudent, `"term":%q,"course":"C2","attended":3,"scheduled":4`, secondRun)
	waiting.add("grades", waitingStudent, `"term":%q,"course":"C1","grade":"C","credits":3`, secondRun)
	d.publish(waiting)
	d.awaitKeys("*:inbox", true)
	replica.End(syscall.SIGKILL)
	require.NotEmpty(d.t, d.readKeys("*:inbox"), "the kill came too late; record again")
}

func (d *deployment) awaitKeys(pattern string, wanted bool) {
	servers.Eventually(d.t, patience, func() error {
		keys, err := d.redis.Keys(d.t.Context(), pattern).Result()
		if err == nil && (len(keys) > 0) != wanted {
			err = fmt.Errorf("the keys like %s are %v", pattern, keys)
		}
		return err
	})
}
