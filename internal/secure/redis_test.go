package secure

import (
	"crypto/tls"
	"net/url"
	"testing"

	"github.com/alicebob/miniredis/v2"
	"github.com/stretchr/testify/require"
)

var redisUser = settings{"REDIS_USERNAME": "termrisk", "REDIS_PASSWORD": password}

// testRedisConnections takes servers on which the user termrisk, and no other, has the namespace campus.
func testRedisConnections(t *testing.T, start func(t *testing.T, clients *tls.ClientAuthType) (address string)) {
	anyone, certified := tls.NoClientCert, tls.RequireAndVerifyClientCert
	plain := start(t, nil)
	encrypted := start(t, &anyone)
	mutual := start(t, &certified)
	inURL := url.URL{Scheme: "rediss", User: url.UserPassword("termrisk", password), Host: encrypted, Path: "/3"}
	for name, s := range map[string]settings{
		"password in a file": redisAt(plain).with(settings{"REDIS_USERNAME": "termrisk", "REDIS_PASSWORD_FILE": path("password")}),
		"TLS by the URL":     trusting("REDIS", "ca").with(settings{"REDIS_URL": inURL.String()}),
		"mutual TLS":         redisAt(mutual).with(redisUser, presenting("REDIS", "termrisk")),
	} {
		_, base := standIns(t)
		works(t, base, map[string]settings{name: s.with(settings{"NAMESPACE": "campus"})})
	}

	_, base := standIns(t)
	refuses(t, base.with(redisUser), badCertificates(t, "REDIS", "redis", redisAt(plain), redisAt(encrypted), redisAt(mutual))...)
	const refused = "the login was refused; check redis.username and redis.password"
	refuses(t, base.with(redisAt(plain)),
		mistake{"no login", nil, refused},
		mistake{"wrong password", redisUser.with(settings{"REDIS_PASSWORD": wrongPassword}), refused},
		mistake{"wrong password in the URL", settings{"REDIS_URL": "redis://termrisk:" + wrongPassword + "@" + plain}, refused},
		mistake{"unknown user", redisUser.with(settings{"REDIS_USERNAME": "nobody"}), refused},
	)
}

func TestRedisConnections(t *testing.T) {
	t.Parallel()
	testRedisConnections(t, func(t *testing.T, clients *tls.ClientAuthType) string {
		server := miniredis.NewMiniRedis()
		server.RequireUserAuth("termrisk", password)
		if clients == nil {
			require.NoError(t, server.Start())
		} else {
			require.NoError(t, server.StartTLS(serverTLS(t, *clients)))
		}
		t.Cleanup(server.Close)
		return server.Addr()
	})
}

func TestRedisThatQuotesTheLogin(t *testing.T) {
	t.Parallel()
	fakes, base := standIns(t)
	fakes.Redis.SetError("ERR unknown command 'auth', with args beginning with: 'termrisk' '" + password + "'")
	refuses(t, base, mistake{"AUTH is renamed", redisUser, "does not know the command to log in"})
}
