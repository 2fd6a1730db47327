package source

import (
	"context"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/twmb/avro"

	"termrisk/config"
	"termrisk/events"
	"termrisk/student"
)

const (
	registryTimeout = 10 * time.Second
	maxSchemaBytes  = 4 << 20
	maxSchemas      = 1000 // kept at once
	maxReferences   = 100  // of one schema, at any depth
	// A schema that was refused is asked for again after this, in case the registry was catching up.
	refusalLife = time.Minute
)

// cutSchemaID gives the registry's path of a message's schema, if it names one, and the rest of the message.
func cutSchemaID(data, fromHeader []byte) (path string, rest []byte) {
	id := fromHeader
	if id == nil && len(data) >= 5 && data[0] == 0 {
		id, data = data[:5], data[5:]
	}
	switch {
	case len(id) >= 5 && id[0] == 0:
		path = "/schemas/ids/" + strconv.FormatUint(uint64(binary.BigEndian.Uint32(id[1:])), 10)
	case len(id) >= 17 && id[0] == 1:
		path = fmt.Sprintf("/schemas/guids/%x-%x-%x-%x-%x", id[1:5], id[5:7], id[7:9], id[9:11], id[11:17])
	}
	return path, data
}

// registry fetches schemas from a Confluent-compatible schema registry. It is not safe for concurrent use.
type registry struct {
	settings config.SchemaRegistry
	client   *http.Client
	known    map[string]knownSchema
}

type knownSchema struct {
	avro    *avro.Schema // nil for JSON
	refusal *events.Problem
	asked   time.Time
}

func newRegistry(settings config.SchemaRegistry) *registry {
	if settings.URL == "" {
		return nil
	}
	return &registry{settings: settings, known: map[string]knownSchema{}}
}

// schema gives an Avro schema, or nil if the records are JSON. A registry that is down or refuses the
// login is a passing error: the records are sound, and must wait.
func (r *registry) schema(ctx context.Context, path string) (*avro.Schema, error) {
	known, ok := r.known[path]
	if !ok || known.refusal != nil && time.Since(known.asked) > refusalLife {
		known = knownSchema{asked: time.Now()}
		var err error
		if known.avro, known.refusal, err = r.parse(ctx, path, &avro.SchemaCache{}, map[string]bool{}); err != nil {
			return nil, fmt.Errorf("schema registry: %w", err)
		}
		if len(r.known) >= maxSchemas {
			clear(r.known)
		}
		r.known[path] = known
	}
	if known.refusal != nil {
		return nil, known.refusal
	}
	return known.avro, nil
}

type registered struct {
	Schema, SchemaType string
	References         []struct {
		Subject string
		Version int
	}
	ErrorCode int `json:"error_code"`
}

// parse fetches a schema, after those that it refers to.
func (r *registry) parse(ctx context.Context, path string, types *avro.SchemaCache, seen map[string]bool) (*avro.Schema, *events.Problem, error) {
	seen[path] = true
	entry, err := r.get(ctx, path)
	switch {
	case err != nil || entry.SchemaType == "JSON":
		return nil, nil, err
	case entry.ErrorCode != 0:
		return nil, unreadable("names a schema that the registry does not have"), nil
	case entry.SchemaType != "" && entry.SchemaType != "AVRO":
		return nil, unreadable("has a schema that is neither Avro nor JSON; Protobuf is not read"), nil
	case len(seen) > maxReferences:
		return nil, &events.Problem{Cause: student.OverLimit, What: fmt.Sprintf("has a schema that refers to over %d others", maxReferences)}, nil
	}
	for _, reference := range entry.References {
		if path := fmt.Sprintf("/subjects/%s/versions/%d", url.PathEscape(reference.Subject), reference.Version); !seen[path] {
			if _, refusal, err := r.parse(ctx, path, types, seen); refusal != nil || err != nil {
				return nil, refusal, err
			}
		}
	}
	if schema, err := types.Parse(entry.Schema, avroOptions...); err == nil {
		return schema, nil, nil
	}
	return nil, unreadable("has a schema that is not valid Avro"), nil
}

// get gives an entry with an ErrorCode if the registry itself says that there is none.
func (r *registry) get(ctx context.Context, path string) (entry registered, err error) {
	if r.client == nil {
		transport := &http.Transport{Proxy: http.ProxyFromEnvironment, DisableKeepAlives: true} // requests are rare
		if transport.TLSClientConfig, err = r.settings.TLS.Load(); err != nil {
			return entry, err
		}
		r.client = &http.Client{Transport: transport, Timeout: registryTimeout}
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, strings.TrimRight(r.settings.URL, "/")+path, nil)
	if err != nil {
		return entry, err
	}
	if r.settings.Username != "" {
		password, err := r.settings.Secret()
		if err != nil {
			return entry, err
		}
		request.SetBasicAuth(r.settings.Username, password)
	}
	response, err := r.client.Do(request)
	if err != nil {
		return entry, err
	}
	defer response.Body.Close()
	err = json.NewDecoder(io.LimitReader(response.Body, maxSchemaBytes)).Decode(&entry)
	// A bare 404 is a wrong URL or a proxy's, and must not cost any record.
	if missing := entry.ErrorCode/100 == http.StatusNotFound; err != nil || !missing && (response.StatusCode != http.StatusOK || entry.Schema == "") {
		return entry, fmt.Errorf("GET %s gave %s, and no schema", request.URL, response.Status)
	}
	return entry, nil
}
