package claude

import "testing"

func TestAppsWrappersAreNotTheUsersWords(t *testing.T) {
	const preamble = "<system_instruction>\nYou are working inside an app.\n</system_instruction>"
	const reminder = "<system-instruction>Rename the branch.</system-instruction>"
	for prompt, want := range map[string]string{
		preamble + "\n\nFix the login":                          "Fix the login",
		"\r\n" + preamble + reminder + preamble + "Fix it":      "Fix it",
		"Fix the login\n\n" + preamble + "\n" + reminder + "\n": "Fix the login",
		"Fix the login " + reminder:                             "Fix the login",
		"Fix the login\n" + preamble + "and the logout":         "Fix the login\nand the logout",
		preamble + "\n/deploy staging":                          "/deploy staging",
		preamble + "\n\n":                                       "",
	} {
		if got := usersWords(prompt); got != want {
			t.Errorf("%q gives %q, want %q", prompt, got, want)
		}
	}
	for _, prompt := range []string{
		"Why is " + reminder + " in the log?",
		"Parse this:\n```\n" + preamble + "\n```",
		"<system_instruction> tags leak into the title",
		"/usr/bin/make\nfails here",
	} {
		if got := usersWords(prompt); got != prompt {
			t.Errorf("%q gives %q", prompt, got)
		}
	}
}

func TestASlashCommandIsTheSameFromAHookAndFromTheTranscript(t *testing.T) {
	for _, test := range []struct{ typed, recorded, want string }{
		{
			"/plan:write \n a short plan\n\nfor <b> tags ",
			"<command-message>plan:write</command-message>\n<command-name>/plan:write</command-name>\n" +
				"<command-args>a short plan\n\nfor <b> tags</command-args>",
			"/plan:write a short plan\n\nfor <b> tags",
		},
		{"/review 158", "<command-name>/review</command-name>\n  <command-args>158</command-args>", "/review 158"},
		{"/commit", "<command-message>commit</command-message>\n<command-name>/commit</command-name>", "/commit"},
		{"/clear", "<command-name>/clear</command-name>\n  <command-args></command-args>", ""},
		{"/model opus", "<command-name>/model</command-name>\n  <command-args>opus</command-args>", ""},
		{"/compact keep the plan", "<command-name>/compact</command-name><command-args>keep the plan</command-args>", ""},
		{"", "<command-name>/not-listed</command-name>\n  <command-args></command-args>", ""},
	} {
		for _, prompt := range []string{test.typed, test.recorded} {
			if got := usersWords(prompt); got != test.want {
				t.Errorf("%q gives %q, want %q", prompt, got, test.want)
			}
		}
	}
}
