package main

import "github.com/spf13/cobra"

func (a *app) knowledgeCommands() []*cobra.Command { return nil }
