package inlay

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"inlay/internal/host"
)

// A schema is a JSON Schema.
type schema map[string]any

// schemaOf returns the schema of the type t, which lies within those structs. No struct takes a key that it does not know.
func schemaOf(t reflect.Type, within []reflect.Type) schema {
	if output, isOutput := asOutput(t); isOutput {
		return schemaOf(output.holds(), within)
	}
	switch zero := reflect.Zero(t); {
	case t == reflect.TypeFor[Value]() || t.Kind() == reflect.Interface:
		return schema{}
	case t == reflect.TypeFor[Path]():
		return schema{"type": "string", "format": "property-path"}
	case t.Kind() == reflect.Pointer:
		return schema{"anyOf": []schema{schemaOf(t.Elem(), within), {"type": "null"}}}
	case t.Kind() == reflect.Struct:
		return schemaOfStruct(t, within)
	case zero.CanInt():
		return schema{"type": "integer"}
	case zero.CanUint():
		return schema{"type": "integer", "minimum": 0}
	}
	switch kindOf(t) {
	case KindSequence:
		return schema{"type": "array", "items": schemaOf(t.Elem(), within)}
	case KindMapping:
		return schema{"type": "object", "additionalProperties": schemaOf(t.Elem(), within)}
	case KindText:
		return schema{"type": "string"}
	default:
		return schema{"type": kindOf(t).String()}
	}
}

func schemaOfStruct(record reflect.Type, within []reflect.Type) schema {
	if slices.Contains(within, record) {
		host.Fail(fmt.Sprintf("the settings `%v` contain themselves: use `inlay.Value` for the inner ones", record))
	}
	properties, required := schema{}, []string{}
	for _, field := range fieldsOf(record) {
		property := schemaOf(field.Type, append(within, record))
		if description := field.Tag.Get("doc"); description != "" {
			property["description"] = description
		}
		if choices := field.Tag.Get("enum"); choices != "" {
			property["enum"] = strings.Split(choices, ",")
		}
		if minimum := field.Tag.Get("minimum"); minimum != "" {
			property["minimum"] = json.RawMessage(minimum)
		}
		if fallback, hasDefault := field.defaultJSON(); hasDefault {
			property["default"] = json.RawMessage(fallback)
		} else if !mayBeNil(field.Type) {
			required = append(required, field.key)
		}
		properties[field.key] = property
	}
	return schema{"type": "object", "properties": properties, "required": required, "additionalProperties": false}
}
