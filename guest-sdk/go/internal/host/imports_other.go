//go:build !wasip1

package host

import "unsafe"

// Outside a pack there is no host. With these, a pack compiles under `go test`, which can run all that takes only plain values and outputs.

const noHost = "this needs inlay's host: run the pack with `inlay test`"

func valueFromJSON(json string, parts unsafe.Pointer, count uint32) Value { panic(noHost) }
func valueConcat(parts unsafe.Pointer, count uint32) Value                { panic(noHost) }
func valueKind(value Value) uint32                                        { panic(noHost) }
func valueIsSecret(value Value) bool                                      { panic(noHost) }
func valueDependencies(value Value, result *span)                         { panic(noHost) }
func valueAt(value Value, path string) Value                              { panic(noHost) }
func valueSelect(value Value, path string, result *span)                  { panic(noHost) }
func valueKeys(value Value, result *span)                                 { panic(noHost) }
func valueLength(value Value) uint32                                      { panic(noHost) }
func valueJSON(value Value, result *span)                                 { panic(noHost) }
func valueReveal(value Value) Value                                       { panic(noHost) }
func valueDrop(value Value)                                               { panic(noHost) }
func outputSet(output Output, path string, value Value)                   { panic(noHost) }
func outputSetDefault(output Output, path string, value Value)            { panic(noHost) }
func outputInsert(output Output, path string, value Value)                { panic(noHost) }
func outputAppend(output Output, path string, value Value)                { panic(noHost) }
func outputEnsure(output Output, path string, value Value)                { panic(noHost) }
func outputAppendOnce(output Output, path string, value Value)            { panic(noHost) }
func outputPrependOnce(output Output, path string, value Value)           { panic(noHost) }
func outputMerge(output Output, path string, value Value)                 { panic(noHost) }
func outputFill(output Output, path string, value Value)                  { panic(noHost) }
func outputRemove(output Output, path string)                             { panic(noHost) }
func outputMakeSecret(output Output, path string)                         { panic(noHost) }
func targetType(target Target, result *span)                              { panic(noHost) }
func targetName(target Target, result *span)                              { panic(noHost) }
func targetContext(target Target) Value                                   { panic(noHost) }
func targetFindRelated(target Target, name, path, text string) Value      { panic(noHost) }
func targetProps(target Target) Value                                     { panic(noHost) }
func targetOptions(target Target) Value                                   { panic(noHost) }
func targetKeyOf(target Target, path string, result *variant)             { panic(noHost) }
func targetPropOutput(target Target, key string) Output                   { panic(noHost) }
func targetOptionOutput(target Target, key string) Output                 { panic(noHost) }
func targetViolation(target Target, rule, path, message string)           { panic(noHost) }
func targetUndecided(target Target, rule, path string)                    { panic(noHost) }
func targetNote(target Target, path, message string)                      { panic(noHost) }
func targetOmit(target Target)                                            { panic(noHost) }
func log(message string)                                                  { println(message) }
func fail(message string)                                                 { panic(message) }
