package config

import (
	"errors"
	"net/url"

	"termrisk/internal/connection"
)

// SchemaRegistry says where the schemas of Avro records are.
type SchemaRegistry struct {
	URL              string `yaml:"url" env:"URL"`
	connection.Login `yaml:",inline"`
	TLS              connection.TLS `yaml:"tls" envPrefix:"TLS_"`
}

func (r *SchemaRegistry) check() error {
	if *r == (SchemaRegistry{}) {
		return nil
	}
	// The URL is not quoted, as it may hold a password.
	address, err := url.Parse(r.URL)
	switch {
	case err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https":
		return errors.New("schema_registry.url must have the form https://host:port")
	case address.User != nil:
		return errors.New("schema_registry.url must not hold a login; use username and password")
	case r.TLS.On() && address.Scheme != "https":
		return errors.New("schema_registry.tls needs a url that starts with https")
	}
	return nil
}
