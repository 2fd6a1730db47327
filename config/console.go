package config

import (
	"cmp"
	"errors"
	"fmt"

	"termrisk/internal/connection"
)

// Console says who may see student data over HTTP. With no token and no proxy, nobody may.
type Console struct {
	Token     string `yaml:"token" env:"TOKEN"`
	TokenFile string `yaml:"token_file" env:"TOKEN_FILE"`
	Proxy     Proxy  `yaml:"proxy" envPrefix:"PROXY_"`
	// AuditTopic records who looked at whom.
	AuditTopic string `yaml:"audit_topic" env:"AUDIT_TOPIC"`
}

// Proxy is an authenticating proxy, whose headers are believed only beside its secret.
type Proxy struct {
	Secret     string `yaml:"secret" env:"SECRET"`
	SecretFile string `yaml:"secret_file" env:"SECRET_FILE"`
	UserHeader string `yaml:"user_header" env:"USER_HEADER"`
	// GroupsHeader, if set, limits each user to the groups that it lists. A member of AllGroups sees everyone.
	GroupsHeader string `yaml:"groups_header" env:"GROUPS_HEADER"`
	AllGroups    string `yaml:"all_groups" env:"ALL_GROUPS"`
}

// Secrets returns the token and the proxy's secret, from their files if any are named. One that is not configured is empty.
func (c Console) Secrets() (token, proxy string, err error) {
	if token, err = longSecret("console.token", c.Token, c.TokenFile); err == nil {
		proxy, err = longSecret("console.proxy.secret", c.Proxy.Secret, c.Proxy.SecretFile)
	}
	if err == nil && proxy == "" && c.Proxy != (Proxy{}) {
		err = errors.New("console.proxy needs a secret, or anyone could send its headers")
	}
	return token, proxy, err
}

func longSecret(key, text, file string) (string, error) {
	const shortest = 20 // too long to guess, so sign-in needs no rate limit
	secret, err := connection.Login{Password: text, PasswordFile: file}.Secret()
	if err != nil {
		return "", fmt.Errorf("%s_file: %w", key, errors.Unwrap(err))
	}
	if text+file != "" && len(secret) < shortest {
		return "", fmt.Errorf("%s must have at least %d characters; openssl rand -hex 16 makes one", key, shortest)
	}
	return secret, nil
}

func (c *Console) complete(namespace string, t *Topics) error {
	c.AuditTopic = cmp.Or(c.AuditTopic, namespace+".risk.audit")
	switch p := c.Proxy; {
	case !topicPattern.MatchString(c.AuditTopic):
		return fmt.Errorf("console.audit_topic: %q is not a name that Kafka allows", c.AuditTopic)
	case t.has(c.AuditTopic):
		return fmt.Errorf("console.audit_topic: %s is used for two purposes", c.AuditTopic)
	case p != Proxy{} && p.UserHeader == "":
		return errors.New("console.proxy needs user_header, such as X-Forwarded-User")
	case p.AllGroups != "" && p.GroupsHeader == "":
		return errors.New("console.proxy.all_groups goes with groups_header")
	}
	return nil
}
