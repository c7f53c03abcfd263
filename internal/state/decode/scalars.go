package decode

import (
	"errors"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/capz-doctor/capz-doctor/internal/state"
)

var (
	kubernetesOptions = jsontext.AllowInvalidUTF8(true)
	azureOptions      = json.JoinOptions(kubernetesOptions, json.MatchCaseInsensitiveNames(true))

	// byText reads a scalar from its text, whether or not it was quoted: 1.30 is the version "1.30".
	byText = json.WithUnmarshalers(json.JoinUnmarshalers(
		scalar(func(text string) (string, error) { return text, nil }),
		scalar(parseInt[int]),
		scalar(parseInt[int64]),
		scalar(parseBool),
		scalar(parseTime),
		json.UnmarshalFromFunc(unmarshalCount),
		json.UnmarshalFromFunc(func(dec *jsontext.Decoder, _ *state.Source) error { return dec.SkipValue() }),
	))
)

// unmarshal tries the exact types first, since nearly every document has them and byText is slower.
func unmarshal[T any](doc []byte, empty func() T, options json.Options) (T, error) {
	value := empty()
	if json.Unmarshal(doc, value, options) == nil {
		return value, nil
	}
	value = empty()
	return value, json.Unmarshal(doc, value, options, byText)
}

func scalar[T any](parse func(string) (T, error)) *json.Unmarshalers {
	return json.UnmarshalFromFunc(func(dec *jsontext.Decoder, into *T) error {
		switch dec.PeekKind() {
		case '{', '[', 'n':
			return errors.ErrUnsupported
		}
		token, err := dec.ReadToken()
		if err == nil {
			*into, err = parse(token.String())
		}
		return err
	})
}

func parseInt[T int | int64](text string) (T, error) {
	// A leading zero means octal to YAML 1.1 and decimal to YAML 1.2.
	if len(text) > 2 && text[0] == '0' && text[1] != '.' {
		return 0, strconv.ErrSyntax
	}
	number, err := strconv.ParseInt(strings.TrimSuffix(text, ".0"), 10, 64)
	return T(number), err
}

// unmarshalCount takes 1.0 for 1. A quoted "1" stays a string, which is how CAPZ would see it.
func unmarshalCount(dec *jsontext.Decoder, into *intstr.IntOrString) error {
	if dec.PeekKind() != '0' {
		return errors.ErrUnsupported
	}
	number, err := dec.ReadValue()
	if err != nil {
		return err
	}
	count, err := strconv.ParseInt(strings.TrimSuffix(string(number), ".0"), 10, 32)
	*into = intstr.FromInt32(int32(count))
	return err
}

// parseBool takes the YAML 1.1 spellings, as kubectl does.
func parseBool(text string) (bool, error) {
	switch strings.ToLower(text) {
	case "true", "yes", "y", "on":
		return true, nil
	case "false", "no", "n", "off":
		return false, nil
	}
	return false, strconv.ErrSyntax
}

// parseTime also takes a space for the T, which YAML tools write, and an offset with no colon.
func parseTime(text string) (time.Time, error) {
	if text == "" {
		return time.Time{}, nil
	}
	text = strings.Replace(text, " ", "T", 1)
	if t, err := time.Parse(time.RFC3339, text); err == nil {
		return t, nil
	}
	return time.Parse("2006-01-02T15:04:05Z0700", text)
}
