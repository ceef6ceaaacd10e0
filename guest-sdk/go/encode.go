package inlay

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"inlay/internal/host"
)

// ValueOf hands value to the host, without reading any secret in it. Each [Output] and [Value] in it keeps its meaning.
func ValueOf(value any) Value {
	if held, isHeld := value.(Value); isHeld {
		return held
	}
	var parts []host.Value
	text := encode(value, &parts)
	return Value{host.FromJSON(string(text), parts)}
}

// encode returns value as JSON, with a marker for each Value, which it adds to parts.
func encode(value any, parts *[]host.Value) []byte {
	reflected := reflect.ValueOf(value)
	if isNil(reflected) {
		return []byte("null")
	}
	if _, hasOwnForm := value.(json.Marshaler); !hasOwnForm && reflected.Kind() == reflect.Pointer {
		return encode(reflected.Elem().Interface(), parts)
	}
	switch typed := value.(type) {
	case int:
		return strconv.AppendInt(nil, int64(typed), 10)
	case Value:
		*parts = append(*parts, typed.handle)
		return fmt.Appendf(nil, `{"fn::part":%d}`, len(*parts)-1)
	case anyOutput:
		return encode(typed.standIn(), parts)
	case json.Marshaler:
	default:
		switch reflected.Kind() {
		case reflect.Slice, reflect.Array:
			return encodeList(reflected, parts)
		case reflect.Map, reflect.Struct:
			return encodeMap(reflected, parts)
		}
	}
	text, err := json.Marshal(value)
	failOn(err)
	return text
}

func isNil(value reflect.Value) bool {
	return !value.IsValid() || value.Kind() != reflect.Struct && mayBeNil(value.Type()) && value.IsNil()
}

func encodeList(list reflect.Value, parts *[]host.Value) []byte {
	items := make([]string, list.Len())
	for index := range items {
		items[index] = string(encode(list.Index(index).Interface(), parts))
	}
	return []byte("[" + strings.Join(items, ",") + "]")
}

// encodeMap writes a struct's fields in their order, and a map's entries in the order of their keys.
func encodeMap(holder reflect.Value, parts *[]host.Value) []byte {
	var entries []string
	add := func(key string, entry reflect.Value) {
		entries = append(entries, string(encode(key, nil))+":"+string(encode(entry.Interface(), parts)))
	}
	if holder.Kind() == reflect.Map {
		for entry := holder.MapRange(); entry.Next(); {
			add(fmt.Sprint(entry.Key()), entry.Value())
		}
		slices.Sort(entries)
	} else {
		for _, field := range fieldsOf(holder.Type()) {
			if entry := holder.FieldByIndex(field.Index); !field.omitEmpty || !entry.IsZero() {
				add(field.key, entry)
			}
		}
	}
	return []byte("{" + strings.Join(entries, ",") + "}")
}
