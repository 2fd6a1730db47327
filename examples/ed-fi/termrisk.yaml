# Ed-Fi API resources, as the API's pages in files or one resource a Kafka record.
timezone: America/Chicago
terms:
  - {id: 2024-FA, starts: 2024-08-26}
  - {id: 2025-SP, starts: 2025-01-13}
grades:
  numeric: {min: 0, max: 100, bands: {A: 90, B: 80, C: 70, D: 60, F: 0}}
# Ed-Fi sends exceptions only, so each student's meetings come from the enrolment. In a term that is
# listed as complete, a student without any event was never absent.
attendance:
  records: absences
  complete_terms: [2024-FA]
covariates: [attendance, gpa]
sources:
  - feed: grades
    topic: edfi.grades
    file: grades.json
    where: {gradeTypeDescriptor: "uri://ed-fi.org/GradeTypeDescriptor#Final"}
    fields:
      student_id: studentSectionAssociationReference.studentUniqueId
      term:
        from: studentSectionAssociationReference.sessionName
        values: {2024-2025 Fall Semester: 2024-FA, 2024-2025 Spring Semester: 2025-SP}
      course: studentSectionAssociationReference.localCourseCode
      grade: {first_of: [letterGradeEarned, numericGradeEarned]}
  - feed: attendance
    topic: edfi.studentSectionAttendanceEvents
    file: studentSectionAttendanceEvents.jsonl
    fields:
      student_id: studentReference.studentUniqueId
      term: {from: eventDate, by_date: true}
      course: sectionReference.localCourseCode
      meeting: eventDate
      status:
        from: attendanceEventCategoryDescriptor
        values:
          "uri://ed-fi.org/AttendanceEventCategoryDescriptor#Unexcused Absence": absent
          "uri://ed-fi.org/AttendanceEventCategoryDescriptor#Excused Absence": excused
          "uri://ed-fi.org/AttendanceEventCategoryDescriptor#Tardy": late
          "uri://ed-fi.org/AttendanceEventCategoryDescriptor#Early departure": present
          "uri://ed-fi.org/AttendanceEventCategoryDescriptor#In Attendance": present
