// Package servers starts the programs that tests of the real binary need, on loopback, and waits for
// them. A Process is any child, such as termrisk serve. A Redis is a redis-server, and a Broker is an
// Apache Kafka node; both need scripts/servers.sh install. It imports no other package of termrisk.
package servers
