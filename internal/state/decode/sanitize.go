package decode

import (
	"maps"
	"reflect"
	"strings"
	"time"

	"github.com/capz-doctor/capz-doctor/internal/state"
	"github.com/capz-doctor/capz-doctor/internal/text"
)

// Sanitize makes what a pointer refers to fit for a State. It redacts every
// string at any depth, so a new field needs no code here.
func Sanitize(pointer any) { sanitize(reflect.ValueOf(pointer)) }

func sanitize(value reflect.Value) {
	switch value.Kind() {
	case reflect.String:
		value.SetString(text.Redact(value.String()))
	case reflect.Pointer:
		if !value.IsNil() {
			sanitize(value.Elem())
		}
	case reflect.Slice:
		// Decoding leaves spare capacity, which adds up over the conditions of thousands of Machines.
		if value.Cap() > value.Len() {
			value.Set(reflect.AppendSlice(reflect.MakeSlice(value.Type(), 0, value.Len()), value))
		}
		for i := range value.Len() {
			sanitize(value.Index(i))
		}
	case reflect.Map:
		switch pairs := value.Addr().Interface().(type) {
		case *state.Annotations:
			*pairs = keptAnnotations(*pairs)
			redactValues(*pairs)
		case *map[string]string:
			redactValues(*pairs)
		}
	case reflect.Struct:
		switch known := value.Addr().Interface().(type) {
		case *time.Time:
			// ARM prints seven decimals and az may print six, for the same instant.
			*known = known.UTC().Truncate(time.Microsecond)
			return
		case *state.Source:
			// Only its reader can say where a document was found.
			*known = state.Source{}
		case *state.Workload:
			*known = state.Workload{}
		case *state.Container:
			known.Args = keptArgs(known.Args)
		}
		for i := range value.NumField() {
			sanitize(value.Field(i))
		}
	}
}

func redactValues(pairs map[string]string) {
	for name, value := range pairs {
		if redacted := text.Redact(value); redacted != value {
			pairs[name] = redacted
		}
	}
}

func keptAnnotations(annotations state.Annotations) state.Annotations {
	maps.DeleteFunc(annotations, func(name, _ string) bool {
		return !state.KeepsAnnotation(name)
	})
	if len(annotations) == 0 {
		return nil
	}
	return annotations
}

func keptArgs(args []string) []string {
	var kept []string
	for i := 0; i < len(args); i++ {
		name, _, joined := strings.Cut(args[i], "=")
		switch {
		case name != "--feature-gates" && name != "--namespace" && name != "--watch-filter":
		case joined:
			kept = append(kept, args[i])
		case i+1 < len(args) && !strings.HasPrefix(args[i+1], "--"):
			i++
			kept = append(kept, name+"="+args[i])
		}
	}
	return kept
}
