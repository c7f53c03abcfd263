// Package text holds the small phrases that findings and formats share.
package text

import (
	"fmt"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
)

// Count gives "1 node" or "3 nodes".
func Count(n int, noun string) string {
	return strconv.Itoa(n) + " " + ByNumber(n, noun, noun+"s")
}

// ByNumber picks the word that agrees with n.
func ByNumber(n int, one, many string) string {
	if n == 1 {
		return one
	}
	return many
}

// List joins names, and counts those beyond the first few.
func List(names []string, most int) string {
	if len(names) <= most {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
}

// Age gives a duration as kubectl would, such as "31m" or "2h5m".
func Age(d time.Duration) string {
	const day = 24 * time.Hour
	switch {
	case d < time.Minute:
		return fmt.Sprintf("%ds", max(d, 0)/time.Second)
	case d < 2*time.Hour:
		return fmt.Sprintf("%dm", d/time.Minute)
	case d < 2*day:
		return fmt.Sprintf("%dh%dm", d/time.Hour, d%time.Hour/time.Minute)
	}
	return fmt.Sprintf("%dd", d/day)
}

// Clip folds text to one line of at most limit characters.
func Clip(text string, limit int) string {
	text = strings.Join(strings.Fields(text), " ")
	if utf8.RuneCountInString(text) <= limit {
		return text
	}
	return string([]rune(text)[:limit-3]) + "..."
}

// Suggest gives `; did you mean "x"?` for the nearest candidate, or "" if none is near.
func Suggest(typed string, candidates []string) string {
	best, bestDistance := "", len(typed)/3+2
	for _, candidate := range candidates {
		distance := levenshtein.ComputeDistance(strings.ToLower(typed), strings.ToLower(candidate))
		if len(typed) >= 4 && strings.HasPrefix(candidate, typed) {
			distance = min(distance, 2)
		}
		if distance < bestDistance {
			best, bestDistance = candidate, distance
		}
	}
	if best == "" {
		return ""
	}
	return fmt.Sprintf("; did you mean %q?", best)
}

// Misspelled returns the candidate that is at most a slip or two away from what was typed, in any letter case, or "".
func Misspelled(typed string, candidates []string) string {
	best, bestDistance := "", min(len(typed)/5+1, 2)+1
	for _, candidate := range candidates {
		if distance := levenshtein.ComputeDistance(strings.ToLower(typed), strings.ToLower(candidate)); distance < bestDistance {
			best, bestDistance = candidate, distance
		}
	}
	return best
}
