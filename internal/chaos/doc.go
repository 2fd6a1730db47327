// Package chaos has only tests: the real binary on real Kafka and Redis, which they start on loopback
// and then kill, freeze and roll back. They run when the environment has TEST_REAL=1.
package chaos
