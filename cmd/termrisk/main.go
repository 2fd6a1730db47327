// Command termrisk scores each student's hazard of leaving at every term boundary, from Kafka or from files.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"github.com/spf13/cobra"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), stopSignals()...)
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	if err := newRoot().ExecuteContext(ctx); err != nil {
		if errors.Is(err, context.Canceled) {
			err = errors.New("interrupted")
		}
		fmt.Fprintln(os.Stderr, "termrisk:", err)
		os.Exit(1)
	}
}

// stopSignals end a command in good order, so that it leaves no half-written student records behind.
func stopSignals() []os.Signal {
	if signal.Ignored(syscall.SIGHUP) { // as under nohup
		return []os.Signal{os.Interrupt, syscall.SIGTERM}
	}
	return []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGHUP}
}

// The groups of commands in the help.
const (
	groupStart    = "start"
	groupAnalyse  = "analyse"
	groupService  = "service"
	groupResearch = "research"
)

func newRoot() *cobra.Command {
	root := &cobra.Command{
		Use:   "termrisk",
		Short: "Flag the students most likely to leave, term by term",
		Long: `termrisk reads enrolment, grade, attendance and fee events from Kafka, keeps each student's
state in Redis, rescores the hazard of leaving at every term boundary, and publishes flag changes.
The same work runs on a folder of files. To see it all, run: termrisk demo`,
		Version:       version(),
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see %s --help", err, cmd.CommandPath())
	})
	root.AddGroup(
		&cobra.Group{ID: groupStart, Title: "Getting started:"},
		&cobra.Group{ID: groupAnalyse, Title: "Models and evidence:"},
		&cobra.Group{ID: groupService, Title: "The service:"},
		&cobra.Group{ID: groupResearch, Title: "For researchers:"},
	)
	root.AddCommand(
		acceptGapsCommand(), checkCommand(), compareCommand(), demoCommand(), discardCommand(), eraseCommand(), evaluateCommand(), exportCommand(),
		fitCommand(), flagsCommand(), forecastCommand(), initCommand(), lifetableCommand(), mergeCommand(), modelCommand(), openTermCommand(),
		planCommand(), predictCommand(), previewCommand(), publishCommand(), rejectsCommand(), reportCommand(), reproduceCommand(),
		resumeCommand(), scoreCommand(), serveCommand(), simulateCommand(), statusCommand(), studentCommand(), tableCommand(),
	)
	return root
}

// version is the tag or commit that the binary was built from.
func version() string {
	if build, ok := debug.ReadBuildInfo(); ok && build.Main.Version != "" {
		return build.Main.Version
	}
	return "(devel)"
}
