package inlay

import "errors"

// Severity says how much a finding matters. The step's level alone decides whether it blocks.
type Severity string

// Pulumi's grades.
const (
	Low      Severity = "low"
	Medium   Severity = "medium"
	High     Severity = "high"
	Critical Severity = "critical"
)

// A Rule is something that a resource may break.
type Rule struct {
	// ID is what an exception waives it by.
	ID string `json:"id"`
	// Description is what it demands.
	Description string   `json:"description"`
	Severity    Severity `json:"severity,omitempty"`
	// URL is where to read more.
	URL string `json:"url,omitempty"`
	// Remediation is what to do about a finding.
	Remediation string `json:"remediation,omitempty"`
}

// NewRule declares a plain rule, whose check returns what is wrong, or no text.
//
// If it returns [ErrUnknown], the rule is undecided. So is one that has met an unknown and dropped the error,
// since its message may then be about a zero value.
func NewRule[S any](rule Rule, check func(*Resource, S) (string, error)) *Transform {
	judge := func(resource *Resource, settings S, _ *Outputs) error {
		message, err := check(resource, settings)
		switch {
		case err != nil && !errors.Is(err, ErrUnknown):
			return err
		case err == nil && message != "" && !hasMetUnknown:
			resource.Violation(rule.ID, "", message)
		case err != nil || hasMetUnknown:
			resource.Undecided(rule.ID, "")
		}
		return nil
	}
	return NewTransform(rule.ID, rule.Description, judge).Rules(rule)
}
