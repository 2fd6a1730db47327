package student

// Covariate is one of the built-in covariates.
type Covariate uint8

// The covariates.
const (
	AttendanceRate Covariate = iota
	GPA
	GPAChange
	CumulativeGPA
	Credits
	PassRate
	DFWCount
	MonthsInArrears
	TermsAway
	// The rest look further back than last term.
	EarlierCredits
	MeanTermCredits
	CreditsChange
	TermsSinceGrade
	RecentAttendance
	TotalTermsAway
	FirstTermMonth
	CovariateCount
)

var covariates = [CovariateCount]struct {
	name   string
	feed   Feed
	domain Domain
}{
	AttendanceRate:  {"attendance", Attendance, Academic},
	GPA:             {"gpa", Grades, Academic},
	GPAChange:       {"gpa_change", Grades, Academic},
	CumulativeGPA:   {"cumulative_gpa", Grades, Academic},
	Credits:         {"credits", Grades, Academic},
	PassRate:        {"pass_rate", Grades, Academic},
	DFWCount:        {"dfw_count", Grades, Academic},
	MonthsInArrears: {"months_in_arrears", Fees, Economic},
	TermsAway:       {"terms_away", Enrolment, Academic},

	EarlierCredits:   {"earlier_credits", Grades, Academic},
	MeanTermCredits:  {"mean_term_credits", Grades, Academic},
	CreditsChange:    {"credits_change", Grades, Academic},
	TermsSinceGrade:  {"terms_since_grade", Grades, Academic},
	RecentAttendance: {"recent_attendance", Attendance, Academic},
	TotalTermsAway:   {"total_terms_away", Enrolment, Academic},
	FirstTermMonth:   {"first_term_month", Enrolment, Academic},
}

// DefaultCovariates are used unless the configuration lists others.
func DefaultCovariates() []Covariate {
	return []Covariate{AttendanceRate, GPA, GPAChange, MonthsInArrears, TermsAway}
}

// FindCovariate looks a covariate up by name.
func FindCovariate(name string) (Covariate, bool) {
	for c := range CovariateCount {
		if covariates[c].name == name {
			return c, true
		}
	}
	return 0, false
}

func (c Covariate) String() string { return covariates[c].name }

// Feed is the feed that the covariate is computed from.
func (c Covariate) Feed() Feed { return covariates[c].feed }

// Domain is the domain that the covariate belongs to.
func (c Covariate) Domain() Domain { return covariates[c].domain }
