package finding

import (
	"cmp"
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"github.com/capz-doctor/capz-doctor/internal/fleet"
	"github.com/capz-doctor/capz-doctor/internal/state"
	"github.com/capz-doctor/capz-doctor/internal/text"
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
	{ClassThrottling, fold(`TooManyRequests|Throttl`), fold(`too many requests|TooManyRequests|throttl|RESPONSE 429|Status(Code)?=429`)},
	{ClassModelLimit, fold(`ModelLimit|MaxModels`), fold(`limit of \d+ models|(maximum|max|too many)[a-z ]* models|models that may be referenced`)},
	{ClassQuota, fold(`Quota|CountLimitReached`), fold(`\bquotas?( |[.,]|$)`)},
	{ClassCapacity, fold(`AllocationFailed|AllocationRequest|SkuNotAvailable|SubnetIsFull|InsufficientSubnetSize`),
		fold(`sufficient capacity|allocation failed|capacity restrictions|size .* is (currently )?not available`)},
	{ClassBootstrap, fold(`VMExtension|OSProvisioning|VMStartTimedOut|VMAgent`),
		fold(`failure when processing extension|OS Provisioning|extension state failed|bootstrapping failed`)},
	{ClassLogin, fold(`^AADSTS|Authorization|Authentication|InvalidClient|invalid_client|unauthorized_client`),
		fold(`AADSTS\d+|authentication failed|does not have authorization|failed to (acquire|refresh) (a |the )?token|failed to get credentials|unable to fetch ClientSecret|` +
			`(ManagedIdentity|WorkloadIdentity|ClientSecret|ClientCertificate|DefaultAzure)Credential|RESPONSE 401|Status(Code)?=401`)},
	{ClassRefused, fold(`PropertyChangeNotAllowed|InvalidIdentityValues|RequestDisallowedByPolicy|ScopeLocked`),
		fold(`changing property .* is not allowed|(updating|changing) .* is not (allowed|supported)|may not be changed|cannot be resized|cannot boot Hypervisor Generation`)},
	{ClassImage, fold(`Image|Marketplace`), fold(`(^|[ '"])image(s|Reference)?([ '".,:]|$)|gallery name|purchase plan|plan information|legal terms`)},
	{ClassPlatform, fold(`Internal|Preempted|NotActiveVM|ParentResourceNotFound|ReferencedResourceNotProvisioned|Retryable|OperationInProgress|Superseded|ServiceUnavailable`),
		fold(`internal (execution )?error`)},
}

func fold(pattern string) *regexp.Regexp { return regexp.MustCompile("(?i)" + pattern) }

func classify(code, message string) *report.AzureError {
	classified := &report.AzureError{Code: code, Message: text.Clip(message, 600)}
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
	var causes []*report.AzureError
	for i := range e.Details {
		causes = append(causes, Innermost(&e.Details[i]))
	}
	// Deployment wrappers carry their cause as JSON inside the message.
	return deepest(classify(e.Code, e.Message), append(causes, embedded(e.Message)))
}

// deepest prefers a cause to the error that wraps it, unless only the wrapper says what went wrong.
func deepest(own *report.AzureError, causes []*report.AzureError) *report.AzureError {
	causes = slices.DeleteFunc(causes, func(c *report.AzureError) bool { return c == nil })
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

var bodyStart = regexp.MustCompile(`\{\s*"`)

// embedded finds an ARM error body in free text.
func embedded(text string) *report.AzureError {
	start := bodyStart.FindStringIndex(text)
	if start == nil {
		return nil
	}
	var body struct {
		state.Error
		Wrapped *state.Error `json:"error"`
	}
	if json.NewDecoder(strings.NewReader(text[start[0]:])).Decode(&body) != nil {
		return nil
	}
	return Innermost(cmp.Or(body.Wrapped, &body.Error))
}

var (
	loginCode = regexp.MustCompile(`(AADSTS\d+):? *([^\r\n"\\]*)`)
	// The forms that azcore, AutoRest, az and a cut JSON body give a code in.
	anyCode = regexp.MustCompile(`(?:ERROR CODE: |\bCode: |\bCode=\\*"|"code\\*": ?\\*")([A-Za-z]\w+)`)
	// The message that follows a code: quoted by AutoRest or JSON, or else az's line.
	quotedMessage = regexp.MustCompile(`(?s)(?:Message=|"message": ?)"((?:[^"\\]|\\.)*)|Message: ([^\n]*)`)
	unescape      = strings.NewReplacer(`\"`, `"`, `\n`, " ", `\r`, "", `\\`, `\`)
)

// ErrorInText reads the Azure error out of a condition's or a failure mark's message, or returns nil.
func ErrorInText(text string) *report.AzureError {
	if m := loginCode.FindStringSubmatch(text); m != nil {
		message, _, _ := strings.Cut(m[2], " Trace ID")
		return classify(m[1], message)
	}
	named := codeInText(text)
	found := cmp.Or(embedded(text), named)
	if named != nil && found.Class == ClassOther && named.Class != ClassOther {
		found = named
	}
	// The HTTP status and CAPZ's own words are outside the body.
	class := classify("", text).Class
	switch {
	case found == nil && class != ClassOther:
		return classify("", text)
	// Network answers 429 for a resource that is busy, and says so in the code.
	case found != nil && (found.Class == ClassOther || class == ClassThrottling && found.Class != ClassPlatform):
		found.Class = class
	}
	return found
}

// codeInText takes each code to wrap those after it, and the text between two codes as the first one's message.
func codeInText(text string) *report.AzureError {
	var found *report.AzureError
	end := len(text)
	for _, at := range slices.Backward(anyCode.FindAllStringSubmatchIndex(text, -1)) {
		message := strings.TrimLeft(text[at[3]:end], `",\ `+"\n-")
		if m := quotedMessage.FindStringSubmatch(text[at[3]:end]); m != nil {
			message = unescape.Replace(m[1]) + m[2]
		}
		found, end = deepest(classify(text[at[2]:at[3]], message), []*report.AzureError{found}), at[0]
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

// ErrorClass is the class of the finding's Azure error, or "" if it has none.
func (d *Draft) ErrorClass() string {
	if d.AzureError == nil {
		return ""
	}
	return d.AzureError.Class
}
