package secure

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"net"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// issueCertificates writes NAME.crt, NAME.key and both in NAME.pem. Servers trust only "ca".
func issueCertificates() error {
	issued := map[string]tls.Certificate{}
	for _, c := range []struct {
		name, issuer string
		lifetime     time.Duration
	}{
		{"ca", "ca", time.Hour}, {"server", "ca", time.Hour}, {"termrisk", "ca", time.Hour}, {"expired", "ca", -time.Minute},
		{"other-ca", "other-ca", time.Hour}, {"stranger", "other-ca", time.Hour},
	} {
		key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
		if err != nil {
			return err
		}
		template := &x509.Certificate{
			Subject: pkix.Name{CommonName: c.name}, NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(c.lifetime),
			IsCA: c.name == c.issuer, BasicConstraintsValid: true, DNSNames: []string{c.name + ".test"}, IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)},
		}
		issued[c.name] = tls.Certificate{Leaf: template, PrivateKey: key}
		certificate, err := x509.CreateCertificate(rand.Reader, template, issued[c.issuer].Leaf, key.Public(), issued[c.issuer].PrivateKey)
		if err != nil {
			return err
		}
		if err := writePEM(c.name, certificate, key); err != nil {
			return err
		}
	}
	return nil
}

func writePEM(name string, certificate []byte, key *ecdsa.PrivateKey) error {
	private, err := x509.MarshalPKCS8PrivateKey(key)
	if err != nil {
		return err
	}
	certificatePEM := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate})
	keyPEM := pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: private})
	return errors.Join(
		os.WriteFile(path(name+".crt"), certificatePEM, 0o600),
		os.WriteFile(path(name+".key"), keyPEM, 0o600),
		os.WriteFile(path(name+".pem"), append(keyPEM, certificatePEM...), 0o600),
	)
}

// serverTLS is for the stand-in servers, and for the tests' own clients.
func serverTLS(t *testing.T, clients tls.ClientAuthType) *tls.Config {
	certificate, err := tls.LoadX509KeyPair(path("server.crt"), path("server.key"))
	require.NoError(t, err)
	trusted := x509.NewCertPool()
	trusted.AppendCertsFromPEM([]byte(read(t, path("ca.crt"))))
	return &tls.Config{Certificates: []tls.Certificate{certificate}, ClientAuth: clients, ClientCAs: trusted, RootCAs: trusted}
}

// trusting and presenting give the settings of a section, KAFKA or REDIS.
func trusting(section, authority string) settings {
	return settings{section + "_TLS_CA_FILE": path(authority + ".crt")}
}

func presenting(section, name string) settings {
	return trusting(section, "ca").with(settings{section + "_TLS_CERT_FILE": path(name + ".crt"), section + "_TLS_KEY_FILE": path(name + ".key")})
}

// badCertificates is the mistakes that can be made with TLS, given a server of each kind.
func badCertificates(t *testing.T, section, key string, plain, encrypted, mutual settings) []mistake {
	trusted := encrypted.with(trusting(section, "ca"))
	return []mistake{
		{"plain client on a TLS port", encrypted, key + `\.tls`},
		{"TLS client on a plain port", plain.with(trusting(section, "ca")), "that this port speaks TLS"},
		{"untrusted server", encrypted.with(trusting(section, "other-ca")), "unknown authority.*" + key + `\.tls\.ca_file`},
		{"the system's authorities", encrypted.with(settings{section + "_TLS_ENABLED": "true"}), "unknown authority"},
		{"wrong server name", trusted.with(settings{section + "_TLS_SERVER_NAME": "other.test"}), `not other.test.*` + key + `\.tls\.server_name`},
		{"no client certificate", mutual.with(trusting(section, "ca")), key + `\.tls\.cert_file`},
		{"untrusted client", mutual.with(presenting(section, "stranger")), key + `\.tls\.cert_file`},
		{"expired client", mutual.with(presenting(section, "expired")), key + `\.tls\.cert_file`},
		{"another's key", mutual.with(presenting(section, "termrisk"), settings{section + "_TLS_KEY_FILE": path("server.key")}), "does not match"},
		{"a key in place of its path", mutual.with(presenting(section, "termrisk"), settings{section + "_TLS_KEY_FILE": read(t, path("termrisk.key"))}), key + `\.tls\.key_file must be the path`},
	}
}
