package servers

import (
	"errors"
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

// Until is Eventually for a condition that has nothing to say about why it is false.
func Until(t testing.TB, limit time.Duration, condition func() bool) {
	t.Helper()
	Eventually(t, limit, func() error {
		if condition() {
			return nil
		}
		return errors.New("the condition is false")
	})
}
