package console

import "net/http"

const signInPath = "/console/sign-in"

// signIn takes the token from the form, or a pass from a link.
func (c *console) signIn(w http.ResponseWriter, r *http.Request) {
	const maxFormBytes = 16 << 10
	r.Body = http.MaxBytesReader(w, r.Body, maxFormBytes)
	pass := r.URL.Query().Get("pass")
	if matches(r.PostFormValue("token"), c.gate.token) {
		pass = c.gate.newPass()
	}
	switch {
	case c.gate.honours(pass):
		setPass(w, r, pass, int(sessionLength.Seconds()))
		http.Redirect(w, r, "/console/flags", http.StatusSeeOther)
	case r.Method == http.MethodPost:
		c.showProblem(w, nil, &problem{http.StatusUnauthorized, "That is not the token."})
	case pass != "":
		c.showProblem(w, nil, &problem{http.StatusUnauthorized, "This link has expired."})
	default:
		c.showProblem(w, nil, errStranger)
	}
}

func signOut(w http.ResponseWriter, r *http.Request) {
	setPass(w, r, "", -1)
	http.Redirect(w, r, "/console/", http.StatusSeeOther)
}

func setPass(w http.ResponseWriter, r *http.Request, pass string, seconds int) {
	http.SetCookie(w, &http.Cookie{
		Name: cookieName, Value: pass, Path: "/", MaxAge: seconds,
		HttpOnly: true, SameSite: http.SameSiteLaxMode, Secure: r.Header.Get("X-Forwarded-Proto") == "https",
	})
}
