package console

// What a test needs to forge requests.
const (
	CookieName        = cookieName
	ProxySecretHeader = proxySecretHeader
	SignInPath        = signInPath
)

// Pass returns the pass that a gate with some token would give for a session that ends at a Unix time.
func Pass(token string, ends int64) string { return (&Gate{token: token}).pass(ends) }

// AuditRecord is a record of the audit topic.
type AuditRecord = auditRecord
