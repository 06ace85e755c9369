package trace

import "testing"

func TestWhichRequestsSayLittle(t *testing.T) {
	for request, want := range map[string]bool{
		"yes":                          true,
		"Go on.":                       true,
		"ok, sounds good, do option 2": true,
		"Implement the plan":           true,
		"weiter":                       true,
		"继续":                           true,

		"Build the mailer":           false,
		"yes, and retry failed mail": false,
		"请把导出功能改成流式写入":               false,
	} {
		if got := saysLittle(request); got != want {
			t.Errorf("%q: got %t, want %t", request, got, want)
		}
	}
}
