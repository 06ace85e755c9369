package trace

import (
	"testing"

	"github.com/git-know/git-know/internal/turn"
)

func TestWhichCommandsWroteALine(t *testing.T) {
	const line = "\tretries := maxRetries + 1\n"
	for command, want := range map[string]bool{
		`cat > mail/send.go <<'EOF' …`:                                true,
		`cat <<EOF >/repo/mail/send.go …`:                             true,
		`cd mail && ./generate | tee send.go`:                         true,
		`echo 'retries := maxRetries + 1' >> ./mail/send.go`:          true,
		`sed -i 's/limit/maxRetries/g' mail/send.go`:                  true,
		`perl -pi -e 's|limit|maxRetries|' mail/send.go other.go`:     true,
		`sed -i '3a retries := maxRetries + 1' mail/send.go`:          true,
		`open("mail/send.go","w").write("retries := maxRetries + 1")`: true,

		`echo 'other := 2' >> mail/send.go`:                         false,
		`sed -i 's/maxRetries/limit/' mail/send.go`:                 false,
		`sed 's/limit/maxRetries/' mail/send.go`:                    false,
		`sed -i 's/limit/maxRetries/' mail/resend.go`:               false,
		`grep 'retries := maxRetries + 1' mail/send.go 2>/dev/null`: false,
		`gofmt -w mail/send.go`:                                     false,
		`cat mail/send.go > /tmp/send.go`:                           false,
		`cat > send.go <<EOF …`:                                     false,
	} {
		ran := &act{Step: turn.Step{Ran: &turn.Run{Line: command}}, tree: "/repo"}
		if got := writerAmong(shellWrites([]*act{ran}, []string{"mail/send.go"}), line) != nil; got != want {
			t.Errorf("%s: got %t, want %t", command, got, want)
		}
	}
}
