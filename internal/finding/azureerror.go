package finding

import (
	"cmp"
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"github.com/capz-doctor/capz-doctor/internal/fleet"
	"github.com/capz-doctor/capz-doctor/internal/state"
	"github.com/capz-doctor/capz-doctor/internal/words"
	"github.com/capz-doctor/capz-doctor/pkg/report"
)

// The classes of Azure error.
const (
	ClassQuota      = "quota"
	ClassCapacity   = "capacity"
	ClassImage      = "image"
	ClassBootstrap  = "bootstrap"
	ClassLogin      = "login"
	ClassThrottling = "throttling"
	ClassModelLimit = "model-limit"
	ClassRefused    = "refused-change"
	ClassPlatform   = "platform"
	ClassOther      = "other"
)

// classes is tried on the code first, and then on the message: OperationNotAllowed
// alone has meant quota, throttling, the model limit and a refused image change.
var classes = []struct {
	class          string
	codes, message *regexp.Regexp
}{
	{ClassThrottling, fold(`TooManyRequests|Throttl`), fold(`too many requests|TooManyRequests|throttl|RESPONSE 429|StatusCode=429`)},
	{ClassModelLimit, fold(`ModelLimit|MaxModels`), fold(`limit of \d+ models|(maximum|max|too many)[a-z ]* models|models that may be referenced`)},
	{ClassQuota, fold(`Quota`), fold(`quota`)},
	{ClassCapacity, fold(`Allocation|SkuNotAvailable|SubnetIsFull|InsufficientSubnetSize`), fold(`sufficient capacity|allocation failed|capacity restrictions`)},
	{ClassBootstrap, fold(`VMExtension|OSProvisioning|VMStartTimedOut|VMAgent`), fold(`VM has reported a failure when processing extension|OS Provisioning`)},
	{ClassLogin, fold(`^AADSTS|Authorization|Authentication|InvalidClient|invalid_client`), fold(`AADSTS\d+|authentication failed|does not have authorization|failed to (acquire|refresh) (a |the )?token`)},
	{ClassRefused, fold(`PropertyChangeNotAllowed|InvalidIdentityValues|RequestDisallowedByPolicy|ScopeLocked`), fold(`changing property .* is not allowed`)},
	{ClassImage, fold(`Image|Marketplace`), fold(`\bimage|purchase plan|plan information`)},
	{ClassPlatform, fold(`Internal|Preempted|NotActiveVM|ParentResourceNotFound|ReferencedResourceNotProvisioned`), fold(`internal (execution )?error`)},
}

func fold(pattern string) *regexp.Regexp { return regexp.MustCompile("(?i)" + pattern) }

func classify(code, message string) *report.AzureError {
	classified := &report.AzureError{Code: code, Message: words.Clip(message, 600)}
	for _, c := range classes {
		if classified.Class == "" && c.codes.MatchString(code) {
			classified.Class = c.class
		}
	}
	for _, c := range classes {
		if classified.Class == "" && c.message.MatchString(message) {
			classified.Class = c.class
		}
	}
	classified.Class = cmp.Or(classified.Class, ClassOther)
	return classified
}

// Innermost unwraps an ARM error to its deepest cause, or returns nil for none.
func Innermost(e *state.Error) *report.AzureError {
	if e == nil || e.Code == "" && e.Message == "" && len(e.Details) == 0 {
		return nil
	}
	own := classify(e.Code, e.Message)
	var causes []*report.AzureError
	for i := range e.Details {
		causes = append(causes, Innermost(&e.Details[i]))
	}
	// Deployment wrappers carry their cause as JSON inside the message.
	causes = slices.DeleteFunc(append(causes, embedded(e.Message)), func(c *report.AzureError) bool { return c == nil })
	for _, cause := range causes {
		if cause.Class != ClassOther {
			return cause
		}
	}
	if len(causes) > 0 && own.Class == ClassOther {
		return causes[0]
	}
	return own
}

// embedded finds an ARM error body in free text.
func embedded(text string) *report.AzureError {
	start := strings.Index(text, "{")
	if start < 0 {
		return nil
	}
	var body struct {
		state.Error
		Wrapped *state.Error `json:"error"`
	}
	if json.NewDecoder(strings.NewReader(text[start:])).Decode(&body) != nil {
		return nil
	}
	return Innermost(cmp.Or(body.Wrapped, &body.Error))
}

var (
	loginCode = regexp.MustCompile(`(AADSTS\d+):? *([^\r\n]*)`)
	// The forms that azcore, AutoRest and a cut JSON body give a code in.
	anyCode = regexp.MustCompile(`(?:ERROR CODE: |Code="|"code\\?": ?\\?")([A-Za-z]\w+)`)
)

// ErrorInText reads the Azure error out of a condition's or a failure mark's message.
func ErrorInText(text string) *report.AzureError {
	if m := loginCode.FindStringSubmatch(text); m != nil {
		return classify(m[1], m[2])
	}
	if found := embedded(text); found != nil {
		return found
	}
	codes := anyCode.FindAllStringSubmatchIndex(text, -1)
	if len(codes) == 0 {
		if guess := classify("", text); guess.Class != ClassOther {
			return guess
		}
		return nil
	}
	last := codes[len(codes)-1]
	found := classify(text[last[2]:last[3]], strings.TrimLeft(text[last[3]:], `",\ `+"\n-"))
	if found.Class == ClassOther {
		found.Class = classify("", text).Class
	}
	return found
}

// InstanceError reads the Azure error out of a VM's instance view, or returns nil.
func InstanceError(i *fleet.Instance) *report.AzureError {
	code, status := i.Status("ProvisioningState/failed/")
	if code == "" {
		_, status = i.Status("ProvisioningState/fail")
	}
	var own *report.AzureError
	if code != "" || status.Message != "" {
		own = Innermost(&state.Error{Code: code, Message: status.Message})
	}
	if i.VM == nil || i.VM.Properties.InstanceView == nil || own != nil && own.Message != "" {
		return own
	}
	for _, extension := range i.VM.Properties.InstanceView.Extensions {
		for _, s := range extension.Statuses {
			if strings.HasPrefix(strings.ToLower(s.Code), "provisioningstate/failed") {
				return classify(cmp.Or(code, "VMExtensionProvisioningError"), extension.Name+": "+s.Message)
			}
		}
	}
	return own
}
