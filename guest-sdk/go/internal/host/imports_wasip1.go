package host

import "unsafe"

// The functions of the contract, as the canonical ABI lowers them. The compiler passes a string as its address and length.
//
// One with a result is not `go:noescape`, so that the result lies on the heap. The host writes it after it has called
// `cabi_realloc`, which may have moved the stack.

//go:wasmimport inlay:pack/host@0.1.1 [static]value.from-json
//go:noescape
func valueFromJSON(json string, parts unsafe.Pointer, count uint32) Value

//go:wasmimport inlay:pack/host@0.1.1 [static]value.concat
//go:noescape
func valueConcat(parts unsafe.Pointer, count uint32) Value

//go:wasmimport inlay:pack/host@0.1.1 [method]value.kind
//go:noescape
func valueKind(value Value) uint32

//go:wasmimport inlay:pack/host@0.1.1 [method]value.is-secret
//go:noescape
func valueIsSecret(value Value) bool

//go:wasmimport inlay:pack/host@0.1.1 [method]value.dependencies
func valueDependencies(value Value, result *span)

//go:wasmimport inlay:pack/host@0.1.1 [method]value.at
//go:noescape
func valueAt(value Value, path string) Value

//go:wasmimport inlay:pack/host@0.1.1 [method]value.select
func valueSelect(value Value, path string, result *span)

//go:wasmimport inlay:pack/host@0.1.1 [method]value.keys
func valueKeys(value Value, result *span)

//go:wasmimport inlay:pack/host@0.1.1 [method]value.length
//go:noescape
func valueLength(value Value) uint32

//go:wasmimport inlay:pack/host@0.1.1 [method]value.json
func valueJSON(value Value, result *span)

//go:wasmimport inlay:pack/host@0.1.1 [method]value.reveal
//go:noescape
func valueReveal(value Value) Value

//go:wasmimport inlay:pack/host@0.1.1 [resource-drop]value
//go:noescape
func valueDrop(value Value)

//go:wasmimport inlay:pack/host@0.1.1 [method]output.set
//go:noescape
func outputSet(output Output, path string, value Value)

//go:wasmimport inlay:pack/host@0.1.1 [method]output.set-default
//go:noescape
func outputSetDefault(output Output, path string, value Value)

//go:wasmimport inlay:pack/host@0.1.1 [method]output.insert
//go:noescape
func outputInsert(output Output, path string, value Value)

//go:wasmimport inlay:pack/host@0.1.1 [method]output.append
//go:noescape
func outputAppend(output Output, path string, value Value)

//go:wasmimport inlay:pack/host@0.1.1 [method]output.ensure
//go:noescape
func outputEnsure(output Output, path string, value Value)

//go:wasmimport inlay:pack/host@0.1.1 [method]output.append-once
//go:noescape
func outputAppendOnce(output Output, path string, value Value)

//go:wasmimport inlay:pack/host@0.1.1 [method]output.prepend-once
//go:noescape
func outputPrependOnce(output Output, path string, value Value)

//go:wasmimport inlay:pack/host@0.1.1 [method]output.merge
//go:noescape
func outputMerge(output Output, path string, value Value)

//go:wasmimport inlay:pack/host@0.1.1 [method]output.fill
//go:noescape
func outputFill(output Output, path string, value Value)

//go:wasmimport inlay:pack/host@0.1.1 [method]output.remove
//go:noescape
func outputRemove(output Output, path string)

//go:wasmimport inlay:pack/host@0.1.1 [method]output.make-secret
//go:noescape
func outputMakeSecret(output Output, path string)

//go:wasmimport inlay:pack/host@0.1.1 [method]target.type
func targetType(target Target, result *span)

//go:wasmimport inlay:pack/host@0.1.1 [method]target.name
func targetName(target Target, result *span)

//go:wasmimport inlay:pack/host@0.1.1 [method]target.context
//go:noescape
func targetContext(target Target) Value

//go:wasmimport inlay:pack/host@0.1.1 [method]target.find-related
//go:noescape
func targetFindRelated(target Target, name, path, text string) Value

//go:wasmimport inlay:pack/host@0.1.1 [method]target.props
//go:noescape
func targetProps(target Target) Value

//go:wasmimport inlay:pack/host@0.1.1 [method]target.options
//go:noescape
func targetOptions(target Target) Value

//go:wasmimport inlay:pack/host@0.1.1 [method]target.key-of
func targetKeyOf(target Target, path string, result *variant)

//go:wasmimport inlay:pack/host@0.1.1 [method]target.prop-output
//go:noescape
func targetPropOutput(target Target, key string) Output

//go:wasmimport inlay:pack/host@0.1.1 [method]target.option-output
//go:noescape
func targetOptionOutput(target Target, key string) Output

//go:wasmimport inlay:pack/host@0.1.1 [method]target.violation
//go:noescape
func targetViolation(target Target, rule, path, message string)

//go:wasmimport inlay:pack/host@0.1.1 [method]target.undecided
//go:noescape
func targetUndecided(target Target, rule, path string)

//go:wasmimport inlay:pack/host@0.1.1 [method]target.note
//go:noescape
func targetNote(target Target, path, message string)

//go:wasmimport inlay:pack/host@0.1.1 [method]target.omit
//go:noescape
func targetOmit(target Target)

//go:wasmimport inlay:pack/host@0.1.1 log
//go:noescape
func log(message string)

//go:wasmimport inlay:pack/host@0.1.1 fail
//go:noescape
func fail(message string)
