package console

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/csv"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"termrisk/config"
)

const (
	proxySecretHeader = "X-Termrisk-Proxy-Secret"
	cookieName        = "termrisk"
	sessionLength     = 12 * time.Hour
)

// viewer is who is asking.
type viewer struct {
	Name      string
	HasCookie bool
	limited   bool
	groups    []string
}

func (v *viewer) sees(group string) bool { return !v.limited || slices.Contains(v.groups, group) }

// Gate tells who a request is from. It keeps no sessions, so any replica can answer.
type Gate struct {
	token, proxySecret string
	proxy              config.Proxy
}

// NewGate reads the console's secrets.
func NewGate(settings config.Console) (*Gate, error) {
	token, proxySecret, err := settings.Secrets()
	return &Gate{token, proxySecret, settings.Proxy}, err
}

func (g *Gate) configured() bool { return g.token != "" || g.proxySecret != "" }

// identify returns nil for a stranger.
func (g *Gate) identify(r *http.Request) *viewer {
	if matches(r.Header.Get(proxySecretHeader), g.proxySecret) {
		return g.fromProxy(r.Header)
	}
	if scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " "); strings.EqualFold(scheme, "Bearer") && matches(token, g.token) {
		return &viewer{Name: "token"}
	}
	if cookie, err := r.Cookie(cookieName); err == nil && g.honours(cookie.Value) {
		return &viewer{Name: "token", HasCookie: true}
	}
	return nil
}

func (g *Gate) fromProxy(header http.Header) *viewer {
	users := header.Values(g.proxy.UserHeader)
	if len(users) != 1 || users[0] == "" { // a second one means that the proxy passed on the client's own
		return nil
	}
	v := &viewer{Name: users[0], limited: g.proxy.GroupsHeader != ""}
	for _, line := range header.Values(g.proxy.GroupsHeader) {
		list := csv.NewReader(strings.NewReader(line))
		list.TrimLeadingSpace = true
		groups, err := list.Read()
		for i := 0; err == nil && i < len(groups); i++ {
			if group := strings.TrimSpace(groups[i]); group != "" {
				v.groups = append(v.groups, group)
				v.limited = v.limited && group != g.proxy.AllGroups
			}
		}
	}
	return v
}

// matches takes the same time whatever was guessed. Nothing matches a secret that is not configured.
func matches(guess, secret string) bool {
	a, b := sha256.Sum256([]byte(guess)), sha256.Sum256([]byte(secret))
	return hmac.Equal(a[:], b[:]) && secret != ""
}

// A pass is the time at which it ends, signed with the token.
func (g *Gate) pass(ends int64) string {
	mac := hmac.New(sha256.New, []byte(g.token))
	fmt.Fprint(mac, "termrisk console session until ", ends)
	return fmt.Sprintf("%d.%x", ends, mac.Sum(nil)[:16])
}

func (g *Gate) newPass() string { return g.pass(time.Now().Add(sessionLength).Unix()) }

func (g *Gate) honours(pass string) bool {
	text, _, _ := strings.Cut(pass, ".")
	ends, err := strconv.ParseInt(text, 10, 64)
	return err == nil && g.token != "" && time.Now().Unix() < ends && matches(pass, g.pass(ends))
}

// SignInPath signs in whoever follows it before a session would end. It does not give the token away.
func (g *Gate) SignInPath() string { return signInPath + "?pass=" + g.newPass() }
