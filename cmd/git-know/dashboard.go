package main

import "github.com/spf13/cobra"

// dashboardOr runs the dashboard at a terminal, and show anywhere else.
func (a *app) dashboardOr(show func(*cobra.Command, []string) error) func(*cobra.Command, []string) error {
	return show
}
