package connection

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"os"
	"strings"
)

// Login is a user name and its password.
type Login struct {
	Username     string `yaml:"username" env:"USERNAME"`
	Password     string `yaml:"password" env:"PASSWORD"`
	PasswordFile string `yaml:"password_file" env:"PASSWORD_FILE"`
}

// Secret returns the password, from its file if one is named. An error is the key at fault, wrapped around the cause.
func (l Login) Secret() (string, error) {
	if l.PasswordFile == "" {
		return l.Password, nil
	}
	if l.Password != "" {
		return "", fmt.Errorf("password_file %w", errors.New("is set beside the secret itself; keep one"))
	}
	text, err := readSecret("password_file", l.PasswordFile)
	password := strings.TrimRight(string(text), "\r\n")
	if err == nil && password == "" {
		err = fmt.Errorf("password_file %w", errors.New("is empty"))
	}
	return password, err
}

// readSecret leaves the path out of its error, as people put the secret itself there by mistake.
func readSecret(key, path string) ([]byte, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("%s must be the path of a readable file: %w", key, errors.Unwrap(err))
	}
	return text, nil
}

// TLS is on if it is enabled or any of its other keys is set. The server is always verified.
type TLS struct {
	Enabled    bool   `yaml:"enabled" env:"ENABLED"`
	CAFile     string `yaml:"ca_file" env:"CA_FILE"`
	CertFile   string `yaml:"cert_file" env:"CERT_FILE"`
	KeyFile    string `yaml:"key_file" env:"KEY_FILE"`
	ServerName string `yaml:"server_name" env:"SERVER_NAME"`
}

// On reports whether connections use TLS.
func (t TLS) On() bool { return t != TLS{} }

// Load reads the certificates. An error starts with the key at fault.
func (t TLS) Load() (*tls.Config, error) {
	config := &tls.Config{MinVersion: tls.VersionTLS12, ServerName: t.ServerName}
	if t.CAFile != "" {
		pem, err := readSecret("tls.ca_file", t.CAFile)
		if err != nil {
			return nil, err
		}
		config.RootCAs = x509.NewCertPool()
		if !config.RootCAs.AppendCertsFromPEM(pem) {
			return nil, fmt.Errorf("tls.ca_file: %s holds no PEM certificate", t.CAFile)
		}
	}
	if t.CertFile == "" && t.KeyFile == "" {
		return config, nil
	}
	// Read for each connection, so that a renewed certificate needs no restart.
	config.GetClientCertificate = func(*tls.CertificateRequestInfo) (*tls.Certificate, error) { return t.certificate() }
	_, err := t.certificate()
	return config, err
}

func (t TLS) certificate() (*tls.Certificate, error) {
	chain, err := readSecret("tls.cert_file", t.CertFile)
	if err != nil {
		return nil, err
	}
	key, err := readSecret("tls.key_file", t.KeyFile)
	if err != nil {
		return nil, err
	}
	certificate, err := tls.X509KeyPair(chain, key)
	if err != nil {
		return nil, fmt.Errorf("tls.cert_file and tls.key_file must be a PEM certificate and its unencrypted key: %w", err)
	}
	return &certificate, nil
}
