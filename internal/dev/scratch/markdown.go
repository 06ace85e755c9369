package scratch

// FalseHeadings returns, by name, Markdown in which the line "# Wrong" is no heading. Each ends all that it starts.
func FalseHeadings() map[string]string {
	return map[string]string{
		"a fence":                 "```sh\n# Wrong\n```\n",
		"a nested fence":          "````markdown\n```sh\n# Wrong\n```\n````\n",
		"backticks inside tildes": "~~~\n```\n# Wrong\n~~~\n",
		"tildes inside backticks": "```\n~~~\n# Wrong\n```\n",
		"longer tildes":           "~~~~\n~~~\n# Wrong\n~~~~~\n",
		"a second opening":        "```\n```sh\n# Wrong\n```\n",
		"a fence that is code":    "```\n    ```\n# Wrong\n```\n",
		"a fence in an item":      "- ```sh\n  # Wrong\n  ```\n",
		"indented code":           "    # Wrong\n\n    ```\n",
		"a comment":               "<!--\n\n# Wrong\n```\n-->\n",
		"a quote":                 "> # Wrong\n",
		"an underline in a fence": "```\nWrong\n=====\n```\n",
	}
}
