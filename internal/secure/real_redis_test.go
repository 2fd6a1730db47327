package secure

import (
	"crypto/tls"
	"errors"
	"fmt"
	"net/http"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"termrisk/internal/testbed/servers"
)

// node is a redis-server or a sentinel, with an administrator's connection to it.
type node struct{ *servers.Redis }

const adminPassword = secret + "-admin"

// startNode has TLS unless clients is nil. Only those who log in may use it.
func startNode(t *testing.T, clients *tls.ClientAuthType, config servers.RedisConfig) node {
	config.Client = redis.Options{Username: "admin", Password: adminPassword, DisableIdentity: true, Protocol: 2}
	head := fmt.Sprintf("user default off\nuser admin on >%s ~* &* +@all\n", adminPassword)
	if clients != nil {
		config.Client.TLSConfig = serverTLS(t, *clients)
		head += fmt.Sprintf("tls-cert-file %s\ntls-key-file %s\ntls-ca-cert-file %s\ntls-replication yes\ntls-cluster yes\n",
			path("server.crt"), path("server.key"), path("ca.crt"))
		if *clients == tls.NoClientCert {
			head += "tls-auth-clients no\n"
		}
	}
	config.Settings = head + config.Settings
	return node{servers.StartRedis(t, config)}
}

func (n node) do(t *testing.T, command string) {
	var args []any
	for word := range strings.FieldsSeq(command) {
		args = append(args, strings.ReplaceAll(word, "PASSWORD", password))
	}
	require.NoError(t, n.Do(t.Context(), args...).Err())
}

// startWithUser adds the manual's user.
func startWithUser(t *testing.T, clients *tls.ClientAuthType, configuration string) node {
	n := startNode(t, clients, servers.RedisConfig{Settings: configuration})
	n.do(t, fromManual(t, "ACL SETUSER termrisk"))
	return n
}

func (n node) refusedNothing(t *testing.T) {
	entries, err := n.ACLLog(t.Context(), 100).Result()
	require.NoError(t, err)
	for _, entry := range entries {
		assert.Equal(t, "auth", entry.Reason, "%s was refused %s", entry.Username, entry.Object) // wrong passwords are on purpose
	}
}

func TestRealRedisConnections(t *testing.T) {
	needRealServers(t)
	t.Parallel()
	testRedisConnections(t, func(t *testing.T, clients *tls.ClientAuthType) string {
		n := startWithUser(t, clients, "")
		n.do(t, "ACL SETUSER termrisk +select")
		return n.Address
	})
}

func TestRealRedisRights(t *testing.T) {
	needRealServers(t)
	t.Parallel()
	_, base := standIns(t)
	n := startWithUser(t, nil, "")
	base = base.with(redisAt(n.Address), redisUser)
	rule := fromManual(t, "ACL SETUSER termrisk")
	for _, right := range regexp.MustCompile(`\+\w+`).FindAllString(rule, -1) {
		n.do(t, "SCRIPT FLUSH")
		n.do(t, "ACL SETUSER termrisk -"+right[1:])
		refuses(t, base, mistake{"without " + right, nil, `lacks these rights.*: \` + right + `\b|NOPERM.*'` + right[1:] + `'`})
		n.do(t, rule)
	}
	n.do(t, "ACL SETUSER termrisk resetchannels")
	refuses(t, base,
		mistake{"without the channel", nil, `channel campus:bell: \+publish \+subscribe`},
		mistake{"another namespace's keys", settings{"NAMESPACE": "other"}, `the keys other:\*`},
	)
	n.do(t, rule)
	for _, policy := range []string{"allkeys-lru", "volatile-lru", "allkeys-random"} {
		n.do(t, "CONFIG SET maxmemory-policy "+policy)
		refuses(t, base, mistake{policy, nil, "maxmemory-policy " + policy + ".*noeviction"})
	}
	n.do(t, "CONFIG SET maxmemory-policy noeviction")

	n.do(t, "ACL LOG RESET")
	base.serve(t)
	base.serve(t)
	base.flagsTheCollege(t, base)
	send(t, base, "campus.grades", "not JSON")
	send(t, base, "campus.control", `{"action":"erase","student_id":"S0000290"}`)
	base.run(t, "open-term", lastTerm, "--force")
	n.refusedNothing(t)
}

// The manual's rule must cover rare paths too, which no test of rights would reach.
func TestManualGrantsEveryRedisCommand(t *testing.T) {
	rule := strings.Fields(fromManual(t, "ACL SETUSER termrisk"))
	sources, _ := filepath.Glob("../../state/*.go")
	sources = slices.DeleteFunc(sources, func(file string) bool { return strings.HasSuffix(file, "_test.go") })
	scripts, _ := filepath.Glob("../../state/lua/*.lua")
	call := regexp.MustCompile(`(?:redis\.call\('|onList\(')(\w+)|(?:client|pipe|node)\.(\w+)\(ctx, `)
	used := 0
	for _, file := range append(sources, scripts...) {
		for _, found := range call.FindAllStringSubmatch(strings.ReplaceAll(read(t, file), `.Do(ctx, "`, ` redis.call('`), -1) {
			assert.Contains(t, rule, "+"+strings.ToLower(strings.TrimSuffix(found[1]+found[2], "Before")), "%s uses it: add it to docs/deploy.md and state/rights.go", file)
			used++
		}
	}
	assert.Positive(t, used)
}

var (
	mutualTLS   = tls.RequireAndVerifyClientCert
	replication = "masteruser admin\nmasterauth " + adminPassword + "\nrepl-diskless-sync-delay 0\n"
)

func TestRealSentinel(t *testing.T) {
	needRealServers(t)
	t.Parallel()
	_, base := standIns(t)
	master := startWithUser(t, &mutualTLS, replication)
	standby := startWithUser(t, &mutualTLS, fmt.Sprint(replication, "replicaof 127.0.0.1 ", master.Port))
	servers.Eventually(t, patience, func() error { return says(master.Info(t.Context(), "replication"), "state=online") })
	watch := fmt.Sprintf("sentinel monitor main 127.0.0.1 %d 1\nsentinel auth-user main admin\nsentinel auth-pass main %s\n", master.Port, adminPassword)
	sentinel := startNode(t, &mutualTLS, servers.RedisConfig{Settings: watch, Sentinel: true})
	sentinel.do(t, fromManual(t, "ACL SETUSER finder"))

	base = base.with(redisUser, presenting("REDIS", "termrisk"), settings{
		"REDIS_SENTINEL_MASTER": "main", "REDIS_SENTINEL_ADDRESSES": freeAddress() + "," + sentinel.Address,
		"REDIS_SENTINEL_USERNAME": "finder", "REDIS_SENTINEL_PASSWORD_FILE": path("password"),
	})
	r := base.serve(t)
	flagged := base.flagsTheCollege(t, base)
	master.refusedNothing(t)
	refuses(t, base,
		mistake{"wrong password for the sentinel", settings{"REDIS_SENTINEL_PASSWORD_FILE": write(t, wrongPassword)}, "check redis.sentinel.username"},
		mistake{"wrong password for the master", settings{"REDIS_PASSWORD": wrongPassword}, "check redis.username"},
		mistake{"unknown master", settings{"REDIS_SENTINEL_MASTER": "mian"}, "no master by the name.*mian"},
		mistake{"a replica as the server", redisAt(standby.Address).with(settings{"REDIS_SENTINEL_MASTER": "", "REDIS_SENTINEL_ADDRESSES": ""}), "is a replica"},
		mistake{"untrusted sentinel", trusting("REDIS", "other-ca"), "redis.tls.ca_file"},
	)

	servers.Eventually(t, patience, func() error { return sentinel.Do(t.Context(), "SENTINEL", "FAILOVER", "main").Err() })
	servers.Eventually(t, patience, func() error { return says(standby.Info(t.Context(), "replication"), "role:master") })
	_ = master.ShutdownNoSave(t.Context())
	servers.Eventually(t, patience, func() error { return says(standby.ClientList(t.Context()), "user=termrisk") })
	r.await("/readyz", http.StatusOK)
	assert.Contains(t, base.run(t, "open-term", lastTerm, "--force"), fmt.Sprintf(",%d,0,0,", flagged))
	standby.refusedNothing(t)
	sentinel.refusedNothing(t)
}

func TestRealCluster(t *testing.T) {
	needRealServers(t)
	t.Parallel()
	_, base := standIns(t)
	var nodes []node
	for _, slots := range []string{"0 5460", "5461 10922", "10923 16383"} {
		n := startWithUser(t, &mutualTLS, "cluster-enabled yes")
		n.do(t, fromManual(t, "ACL SETUSER termrisk +cluster"))
		n.do(t, "CLUSTER ADDSLOTSRANGE "+slots)
		for _, peer := range nodes {
			n.do(t, fmt.Sprintf("CLUSTER MEET 127.0.0.1 %d %d", peer.Port, peer.BusPort))
		}
		nodes = append(nodes, n)
	}
	for _, n := range nodes {
		servers.Eventually(t, patience, func() error { return says(n.ClusterInfo(t.Context()), "cluster_state:ok") })
	}
	base = base.with(redisUser, presenting("REDIS", "termrisk"), settings{"REDIS_CLUSTER": nodes[0].Address})
	base.serve(t)
	base.flagsTheCollege(t, base)
	for _, n := range nodes {
		assert.Positive(t, n.DBSize(t.Context()).Val())
		n.refusedNothing(t)
	}

	nodes[2].do(t, "CONFIG SET maxmemory-policy allkeys-lfu")
	refuses(t, base,
		mistake{"one evicting node", nil, "allkeys-lfu.*noeviction"},
		mistake{"wrong password", settings{"REDIS_PASSWORD": wrongPassword}, "check redis.username"},
		mistake{"untrusted node", trusting("REDIS", "other-ca"), "redis.tls.ca_file"},
		mistake{"another node as a server", redisAt(nodes[1].Address).with(settings{"REDIS_CLUSTER": ""}), "list it under redis.cluster"},
		mistake{"the first shard's node as a server", redisAt(nodes[0].Address).with(settings{"REDIS_CLUSTER": ""}), "list it under redis.cluster"},
	)
}

func says(reply *redis.StringCmd, text string) error {
	if !strings.Contains(reply.Val(), text) {
		return errors.Join(reply.Err(), fmt.Errorf("no %s in %s", text, reply.Val()))
	}
	return nil
}
