package inlay

import (
	"reflect"
	"strings"
)

// A field is one that a struct has for an entry of a map.
type field struct {
	reflect.StructField
	key       string
	omitEmpty bool
}

// fieldsOf returns the exported fields of a struct, with those of the structs that it embeds, by their `json` tags.
func fieldsOf(record reflect.Type) []field {
	var fields []field
	for _, declared := range reflect.VisibleFields(record) {
		key, options, _ := strings.Cut(declared.Tag.Get("json"), ",")
		if !declared.IsExported() || declared.Anonymous || key == "-" {
			continue
		}
		if key == "" {
			key = strings.ToLower(declared.Name[:1]) + declared.Name[1:]
		}
		fields = append(fields, field{declared, key, strings.Contains(options, "omit")})
	}
	return fields
}

// defaultJSON returns the field's `default` tag as JSON. Text is written without quotes there.
func (f field) defaultJSON() (string, bool) {
	written, hasDefault := f.Tag.Lookup("default")
	holds := f.Type
	if output, isOutput := asOutput(holds); isOutput {
		holds = output.holds()
	}
	if hasDefault && holds.Kind() == reflect.String {
		return string(encode(written, nil)), true
	}
	return written, hasDefault
}

// mayBeNil reports whether the type t reads as nil where a value is absent or null.
func mayBeNil(t reflect.Type) bool {
	if output, isOutput := asOutput(t); isOutput {
		return mayBeNil(output.holds())
	}
	kind := t.Kind()
	return kind == reflect.Pointer || kind == reflect.Slice || kind == reflect.Map || kind == reflect.Interface
}
