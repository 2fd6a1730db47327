package main

import (
	"fmt"
	"strconv"

	"github.com/spf13/cobra"
)

// boundedFlag declares a whole number that must lie in a range if it is given.
func boundedFlag(cmd *cobra.Command, into *int, name string, value, low, high int, usage string) {
	*into = value
	cmd.Flags().Var(bounded{into, low, high}, name, usage)
}

type bounded struct {
	value     *int
	low, high int
}

func (b bounded) String() string { return strconv.Itoa(*b.value) }

func (b bounded) Type() string { return "int" }

func (b bounded) Set(text string) (err error) {
	*b.value, err = strconv.Atoi(text)
	if err != nil || *b.value < b.low || *b.value > b.high {
		return fmt.Errorf("it must be a whole number from %d to %d", b.low, b.high)
	}
	return nil
}
