package state

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/maintnotifications"

	"termrisk/internal/connection"
)

func clientOptions(settings connection.Redis) (*redis.UniversalOptions, error) {
	// The library's error may quote the password. Its options after "?" can turn verification off, and
	// a bare "?" or "#" in a password would make the part before it the address.
	url, err := redis.ParseURL(settings.URL)
	if err != nil || strings.ContainsAny(settings.URL, "?#") {
		return nil, errors.New("redis.url must have the form redis://[user:password@]host:port/db, or rediss:// for TLS, with the password percent-encoded")
	}
	const timeout = 10 * time.Second
	options := &redis.UniversalOptions{
		Addrs: []string{url.Addr}, DB: url.DB, TLSConfig: url.TLSConfig,
		Protocol: 2, DisableIdentity: true, MaintNotificationsConfig: &maintnotifications.Config{Mode: maintnotifications.ModeDisabled},
		// Callers know better than the library how to try again.
		MaxRetries: -1, DialerRetries: 1, ContextTimeoutEnabled: true, ReadTimeout: timeout, WriteTimeout: timeout,
	}
	if options.Username, options.Password, err = login(settings.Login, url.Username, url.Password); err != nil {
		return nil, fmt.Errorf("redis.%w", err)
	}
	if len(settings.Cluster) > 0 {
		options.Addrs, options.IsClusterMode = settings.Cluster, true
	} else if sentinel := settings.Sentinel; sentinel.Master != "" {
		options.Addrs, options.MasterName = sentinel.Addresses, sentinel.Master
		if options.SentinelUsername, options.SentinelPassword, err = login(sentinel.Login, "", ""); err != nil {
			return nil, fmt.Errorf("redis.sentinel.%w", err)
		}
	}
	if settings.TLS.On() || url.TLSConfig != nil { // each node is verified by its own name, not the URL's
		if options.TLSConfig, err = settings.TLS.Load(); err != nil {
			return nil, fmt.Errorf("redis.%w", err)
		}
	}
	return options, nil
}

func login(settings connection.Login, urlUsername, urlPassword string) (username, password string, err error) {
	password, err = settings.Secret()
	password = cmp.Or(password, urlPassword)
	username = cmp.Or(settings.Username, urlUsername)
	if err == nil && username != "" && password == "" { // the library would quietly be the default user
		err = errors.New("username needs a password or a password_file")
	}
	return username, password, err
}

// explain rewords the failure of the first command.
func (s *Store) explain(err error, options *redis.UniversalOptions) error {
	says := func(text string) bool { return strings.Contains(err.Error(), text) }
	section := "redis"
	if says("sentinels") {
		section = "redis.sentinel"
	}
	switch {
	case says("WRONGPASS"), says("NOAUTH"), says("without any password configured"):
		return fmt.Errorf("the login was refused; check %s.username and %[1]s.password", section)
	case says("unknown command") && (says("auth") || says("hello")): // it goes on to quote the arguments
		return errors.New("the server does not know the command to log in")
	case says("sentinels") && says("redis: nil"):
		return fmt.Errorf("the sentinels know no master by the name in redis.sentinel.master, %s", options.MasterName)
	case says("NOPERM") && section == "redis":
		return fmt.Errorf("the Redis user lacks a right to a command, or to the keys %s:*: %w", s.namespace, err)
	case says("MOVED"):
		return errors.New("it is a node of a Redis Cluster; list it under redis.cluster")
	}
	err = connection.Explain(err, "redis", options.TLSConfig != nil)
	if says("\n") { // a line for each sentinel
		return errors.New(strings.ReplaceAll(err.Error(), "\n", "; "))
	}
	return err
}
