package llm

import (
	"errors"
	"fmt"
	"net/http"

	"github.com/git-know/git-know/internal/httpjson"
	"github.com/git-know/git-know/internal/plain"
)

var (
	// ErrBadReply means that the model was reached, and its answer cannot be used.
	ErrBadReply = errors.New("the model's reply cannot be used")
	// ErrTooLong means that the question and its answer do not fit the model's context. A shorter one may.
	ErrTooLong = errors.New("the prompt is too long for the model's context")
)

// A cutOffError is an answer that ended early, for a cause that the server does not name.
type cutOffError struct{}

func (cutOffError) Error() string {
	return "the answer was cut off, by the model's context or the server's limit on replies"
}

// Unwrap has the caller ask less, which leaves more room and needs a shorter answer.
func (cutOffError) Unwrap() error { return ErrTooLong }

// A particularError is a refusal or a failure that the question itself may have caused.
type particularError struct{ error }

// Particular reports whether another question may fare better than the one that
// failed. That is not so if the server is down, busy, or does not take the key.
func Particular(err error) bool {
	_, particular := errors.AsType[particularError](err)
	return particular || errors.Is(err, ErrBadReply) || errors.Is(err, ErrTooLong)
}

// saysTooLong matches how servers word an overflow. They have no status or code in common for it.
var saysTooLong = plain.Pattern(`(?i)context[ _-]?(?:length|size|window|limit|overflow)|max(?:imum)?[ _]model[ _]len|` +
	`(?:prompt|input|request|message)[^.]{0,40} too (?:long|large)|too many (?:input )?tokens|maximum number of tokens|max_new_tokens`)

// statusError says what to do about an HTTP status.
func statusError(status int, message, login string) error {
	said := fmt.Sprintf("HTTP %d (%s)", status, httpjson.Brief(message))
	switch {
	case status == http.StatusUnauthorized || status == http.StatusForbidden:
		return errors.New(said + "; " + login)
	case status == http.StatusRequestEntityTooLarge || saysTooLong().MatchString(message):
		return fmt.Errorf("%w: %s", ErrTooLong, said)
	case status == http.StatusTooManyRequests:
		return errors.New(said + "; wait for the limit to lift, and try again")
	case status == http.StatusBadRequest || status == http.StatusUnprocessableEntity:
		return particularError{errors.New(said + "; check know.model and know.modelName")}
	case status == http.StatusNotFound:
		return errors.New(said + "; check know.model and know.modelName")
	case status == http.StatusInternalServerError || status == http.StatusGatewayTimeout:
		return particularError{errors.New(said + "; try again later")}
	case status > http.StatusInternalServerError:
		return errors.New(said + "; try again later")
	}
	return errors.New(said)
}
