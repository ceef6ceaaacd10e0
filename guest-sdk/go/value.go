package inlay

import (
	"encoding/json"
	"strconv"
	"strings"

	"inlay/internal/host"
)

// Kind is what a value is.
type Kind uint32

// The kinds. Opaque is an asset or the like, and Withheld a secret that has not been revealed.
const (
	KindAbsent Kind = iota
	KindNull
	KindBoolean
	KindNumber
	KindText
	KindSequence
	KindMapping
	KindOpaque
	KindUnknown
	KindWithheld
)

func (k Kind) String() string {
	return strings.Fields("absent null boolean number text sequence mapping opaque unknown withheld")[k]
}

// A Value is anything, left with the host until it is read. It may be absent, unknown, secret or an asset.
//
// Writing it somewhere keeps its secrecy and its dependencies without reading it.
type Value struct {
	handle host.Value
}

// Kind returns what it is.
func (v Value) Kind() Kind { return Kind(v.handle.Kind()) }

// IsSecret reports whether it is a secret or lies inside one.
func (v Value) IsSecret() bool { return v.handle.IsSecret() }

// Dependencies returns the URNs of the resources that it came from.
func (v Value) Dependencies() []string { return v.handle.Dependencies() }

// At returns the value at a path that names one place.
func (v Value) At(path string) Value { return Value{v.handle.At(path)} }

// Get returns the entry called key, whatever characters that has.
func (v Value) Get(key string) Value { return v.At(KeyPath("", key)) }

// Reveal returns the same value with its secrets readable. The call fails unless the step allows that.
func (v Value) Reveal() Value { return Value{v.handle.Reveal()} }

// JSON returns all of it at once, with markers such as {"fn::unknown": null} for what cannot be read.
func (v Value) JSON() json.RawMessage { return json.RawMessage(v.handle.JSON()) }

// A Place is one of the places that a path names.
type Place struct {
	// Path is its own path, to write to or to report.
	Path string
	// Value is what is there, which may be nothing.
	Value Value
}

// Get returns the place of the entry key below this one.
func (p Place) Get(key string) Place { return Place{KeyPath(p.Path, key), p.Value.Get(key)} }

// A Path is a property path among settings. The host checks its syntax before any resource is touched.
type Path string

// KeyPath returns the path of the entry key below path, quoted if it needs to be.
func KeyPath(path, key string) string {
	const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"
	if key == "" || strings.Trim(key, plain) != "" {
		quoted, _ := json.Marshal(key)
		return path + "[" + string(quoted) + "]"
	}
	if path == "" {
		return key
	}
	return path + "." + key
}

// IndexPath returns the path of the item at index below path.
func IndexPath(path string, index int) string {
	return path + "[" + strconv.Itoa(index) + "]"
}
