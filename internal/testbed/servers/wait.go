package servers

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// patience is how long a server may take to start or to stop.
const patience = time.Minute

// Eventually repeats a check until it passes. After the limit it fails the test with the check's last error.
func Eventually(t testing.TB, limit time.Duration, check func() error) {
	t.Helper()
	deadline := time.Now().Add(limit)
	err := check()
	for err != nil && time.Now().Before(deadline) {
		time.Sleep(20 * time.Millisecond)
		err = check()
	}
	require.NoError(t, err, "still so after %s", limit)
}
