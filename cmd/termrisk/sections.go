package main

import (
	"github.com/spf13/cobra"

	"termrisk/config"
	"termrisk/report"
	"termrisk/student"
)

// reportSections is what other commands add to the report. Each entry is called once with the report
// command, to declare any flags of its own.
var reportSections = []func(*cobra.Command) sectionMaker{comparisonSection}

// sectionMaker makes a section of the report, or returns nil if it was not asked for.
type sectionMaker func(*config.Config, *student.Table) (*report.Section, error)
