package starter

import (
	"strings"

	"termrisk/student"
)

// This file has what exports call things, beyond the names that each feed declares for its own fields.
// Every list is separated by spaces.

// Whole names of columns, the likeliest first. Case and punctuation do not count.
const (
	yearNames    = "academic_year acad_year acad_yr academic_yr school_year term_year year yr ay"
	subjectNames = "course_prefix subject_code subj_code course_subject subject subj prefix abbrev dept department"
	numberNames  = "course_number catalog_nbr catalog_number catalog_no catalog crse_numb course_no course_num course_nbr number"
	sectionNames = "section_id section"

	startNames = "term_start_date term_begin_date term_begin_dt term_start course_begin_date course_start_date class_start_date"
	// In a table of students, these would be the student's own start.
	calendarStartNames = startNames + " start_date begin_date starts start first_day"

	degreeTermNames = "graduation_term degree_term term_degree award_term completion_term term_awarded grad_term"
	degreeDateNames = "graduation_date degree_date award_date conferral_date date_conferred date_awarded grad_date"
)

// How words in a column's name begin.
const (
	studentWords = "stu learner pupil"
	idWords      = "id no num nbr guid key code ref"
	gradeWords   = "grade grd mark result"
	creditWords  = "cred hour hrs unit ects weight"
	earnedWords  = "earn pass complet award"
	dropWords    = "status drop withdr"
	sessionWords = "session subterm ptrm"
	// otherTimeWords show a term or a year that is not the row's own.
	otherTimeWords = "admi entry enter cohort first start matric last end exit grad degree expect catalog birth hs high aid study"
	// identityWords show who a student is. Such a column is never offered as an attribute.
	identityWords = "name surname forename ssn itin social passport national aadhaar email mail phone mobile address street city " +
		"zip postal postcode dob birth"
	// exitWords show that, or when, a student left.
	exitWords = "status withdr unregist drop exit leave left graduat degree deceased death outcome target retention retained persist"
)

// degreeFileWords are what the name of a list of degrees has in it.
const degreeFileWords = "degree graduat award completion credential"

// weightyWords are in the names of columns that would change a feed's numbers, were they read.
var weightyWords = map[student.Feed]string{
	student.Enrolment:  exitWords,
	student.Students:   exitWords,
	student.Grades:     dropWords + " repeat retake resit exclu max possible out",
	student.Attendance: "status excus cancel absen",
	student.Fees:       "status paid payment void cancel",
}

// seasonNames lists the words for each season, its own first.
var seasonNames = map[season][]string{
	winter: strings.Fields("winter win wi wn w"),
	spring: strings.Fields("spring spr sp s"),
	summer: strings.Fields("summer sum su sm"),
	fall:   strings.Fields("fall autumn aut fal fa fl au f"),
}

// termWords say nothing in a term's name.
var termWords = strings.Fields("term semester quarter")

// entryColumns are settled by the day that a student enters, so a model may use them without seeing the future.
var entryColumns = map[student.Domain]string{
	student.Academic: "hs_gpa high_school_gpa hs_unweighted_gpa entry_marks entry_score admission_grade sat sat_total sat_math sat_verbal " +
		"act act_comp act_composite math_placement english_placement reading_placement enrollment_type enrollment_intensity_first_term",
	student.Social: "first_gen first_generation",
}

// auditColumns serve to check that flags are fair, and stay out of models.
const auditColumns = "sex gender race ethnicity race_ethnicity student_age age_band age_group disability disability_status " +
	"pell pell_eligible pell_status pell_status_first_year"
