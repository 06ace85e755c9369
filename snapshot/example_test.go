package snapshot_test

import (
	"context"
	"fmt"
	"log"
	"strings"

	"github.com/git-know/git-know/gitstore"
	"github.com/git-know/git-know/snapshot"
)

func ExampleProject_Decide() {
	dir, remove := exampleRepository()
	defer remove()

	project := snapshot.Project{Dir: dir, Origin: gitstore.Person}
	record, err := project.Decide(context.Background(), snapshot.Decision{
		Text:   "Amounts stay in cents",
		Reason: "floats round",
		Files:  []string{"money.go"},
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(record.Kind, "by", record.Author.Email, "on", record.Branch, "about", record.Files)
	// Output: decision by dev@example.com on main about [money.go]
}

func ExampleProject_Snapshot() {
	dir, remove := exampleRepository()
	defer remove()

	project := snapshot.Project{Dir: dir}
	record, err := project.Snapshot(context.Background(), "The export works; quoting is still wrong")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s (%s): %s\n", record.Kind, record.Origin, record.Text)
	// Output: snapshot (agent): The export works; quoting is still wrong
}

func ExampleProject_Restore() {
	dir, remove := exampleRepository()
	defer remove()

	ctx := context.Background()
	project := snapshot.Project{Dir: dir, Origin: gitstore.Person}
	record, err := project.Decide(ctx, snapshot.Decision{Text: "Dates are UTC", Reason: "customers span time zones"})
	if err != nil {
		log.Fatal(err)
	}
	briefing, err := project.Restore(ctx, snapshot.RestoreOptions{Budget: 500})
	if err != nil {
		log.Fatal(err)
	}
	for line := range strings.Lines(briefing.Text) {
		if strings.Contains(line, record.Text) {
			fmt.Print(strings.ReplaceAll(line, string(record.ID[:6]), "ID"))
		}
	}
	// Output: - [ID] Dates are UTC — customers span time zones
}
