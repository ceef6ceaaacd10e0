package inlay

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strconv"
	"strings"

	"inlay/internal/host"
)

// What keeps a value from being read, though nothing is wrong with it.
var (
	errUnknownPart  = errors.New("unknown")
	errWithheldPart = errors.New("withheld")
)

// Read reads value as a T, which is unknown only if a part that T needs is. The call fails if it does not fit.
//
// A pointer, a slice or a map is nil where the value is absent or null. An [Output] inside T may be unknown by itself.
func Read[T any](value Value) Output[T] {
	return read[T](value, "")
}

// read is Read for a value that errors name by path.
func read[T any](value Value, path string) Output[T] {
	var result T
	switch err := decode(value, reflect.ValueOf(&result).Elem(), path); err {
	case errUnknownPart:
		return Unknown[T]()
	case errWithheldPart:
		return Output[T]{secret: &Place{path, value}}
	default:
		failOn(err)
		return Known(result)
	}
}

func decode(value Value, into reflect.Value, path string) error {
	if into.Type() == reflect.TypeFor[Value]() {
		into.Set(reflect.ValueOf(value))
		return nil
	}
	if output, isOutput := asOutput(into.Type()); isOutput {
		into.Set(reflect.ValueOf(output.readFrom(value, path)))
		return nil
	}
	kind := value.Kind()
	switch {
	case (kind == KindAbsent || kind == KindNull) && mayBeNil(into.Type()):
		return nil
	case into.Kind() == reflect.Pointer:
		into.Set(reflect.New(into.Type().Elem()))
		return decode(value, into.Elem(), path)
	case kind == KindUnknown:
		return errUnknownPart
	case kind == KindWithheld:
		return errWithheldPart
	case kind == KindAbsent:
		return misfit(path, "nothing is there; make its type a pointer if that may be")
	case into.Kind() == reflect.Interface && kind != KindOpaque:
		natural := reflect.New(naturalType(kind)).Elem()
		defer into.Set(natural)
		return decode(value, natural, path)
	case kind != kindOf(into.Type()):
		return misfit(path, fmt.Sprintf("expected %v, found %v", kindOf(into.Type()), kind))
	case kind == KindSequence:
		return decodeList(value, into, path)
	case into.Kind() == reflect.Map:
		return decodeMap(value, into, path)
	case into.Kind() == reflect.Struct:
		return decodeStruct(value, into, path)
	}
	return decodeScalar(value.handle.JSON(), into, path)
}

// kindOf returns the kind of value that the type t holds.
func kindOf(t reflect.Type) Kind {
	switch zero := reflect.Zero(t); {
	case t.Kind() == reflect.Bool:
		return KindBoolean
	case t.Kind() == reflect.String:
		return KindText
	case zero.CanInt() || zero.CanUint() || zero.CanFloat():
		return KindNumber
	case t.Kind() == reflect.Slice:
		return KindSequence
	case t.Kind() == reflect.Struct || t.Kind() == reflect.Map && t.Key().Kind() == reflect.String:
		return KindMapping
	}
	host.Fail(fmt.Sprintf("a value cannot be read as `%v`: use `inlay.Value`", t))
	return KindOpaque
}

// naturalType returns the type that `any` gets for a kind, as in encoding/json.
func naturalType(kind Kind) reflect.Type {
	return reflect.TypeOf(map[Kind]any{
		KindBoolean: false, KindNumber: 0.0, KindText: "", KindSequence: []any{}, KindMapping: map[string]any{},
	}[kind])
}

// decodeScalar takes the usual cases itself: each call starts afresh, and encoding/json is slow the first time.
func decodeScalar(text string, into reflect.Value, path string) error {
	switch {
	case into.Kind() == reflect.String && !strings.Contains(text, `\`):
		into.SetString(text[1 : len(text)-1])
	case into.Kind() == reflect.Int:
		number, err := strconv.Atoi(text)
		if err != nil {
			return misfit(path, "expected a whole number, found "+text)
		}
		into.SetInt(int64(number))
	case json.Unmarshal([]byte(text), into.Addr().Interface()) != nil:
		return misfit(path, fmt.Sprintf("`%v` cannot hold %s", into.Type(), text))
	}
	return nil
}

// decodeMember lets go of the member's handle if nothing can have kept it. A call may hold only so many.
func decodeMember(member Value, into reflect.Value, path string) error {
	err := decode(member, into, path)
	if into.Kind() != reflect.Struct && into.Kind() != reflect.Pointer {
		member.handle.Drop()
	}
	return err
}

func decodeList(value Value, into reflect.Value, path string) error {
	length := value.handle.Length()
	into.Set(reflect.MakeSlice(into.Type(), length, length))
	for index := range length {
		if err := decodeMember(value.At(IndexPath("", index)), into.Index(index), IndexPath(path, index)); err != nil {
			return err
		}
	}
	return nil
}

func decodeMap(value Value, into reflect.Value, path string) error {
	into.Set(reflect.MakeMap(into.Type()))
	for _, key := range value.handle.Keys() {
		entry := reflect.New(into.Type().Elem()).Elem()
		if err := decodeMember(value.Get(key), entry, KeyPath(path, key)); err != nil {
			return err
		}
		into.SetMapIndex(reflect.ValueOf(key).Convert(into.Type().Key()), entry)
	}
	return nil
}

// decodeStruct never reads an entry for which there is no field, so that may be unknown or secret.
func decodeStruct(value Value, into reflect.Value, path string) error {
	for _, field := range fieldsOf(into.Type()) {
		entry := value.Get(field.key)
		if fallback, hasDefault := field.defaultJSON(); hasDefault && entry.Kind() <= KindNull {
			entry = Value{host.FromJSON(fallback, nil)}
		}
		if err := decodeMember(entry, into.FieldByIndex(field.Index), KeyPath(path, field.key)); err != nil {
			return err
		}
	}
	return nil
}

func misfit(path, reason string) error {
	if path == "" {
		return errors.New("cannot read the value: " + reason)
	}
	return fmt.Errorf("cannot read `%s`: %s", path, reason)
}
