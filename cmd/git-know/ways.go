package main

import "github.com/spf13/cobra"

func (a *app) waysCommands() []*cobra.Command { return nil }
