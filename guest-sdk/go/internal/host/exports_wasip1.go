package host

//go:wasmexport cabi_realloc
func reallocate(old, _, _, size uint32) uint32 {
	address := lend(size)
	copy(lent[address], lent[old])
	return address
}

//go:wasmexport describe
func describe() uint32 {
	return spanOf([]span{spanOf([]byte(Describe()))}).address
}

// transform always gives the case `ok` of its result. A failure ends the call through `fail`.
//
//go:wasmexport transform
func transform(name, nameLength uint32, target Target, settings Value) uint32 {
	outputs := Transform(span{address: name, length: nameLength}.text(), target, settings)
	return spanOf([]variant{{content: spanOf(outputs)}}).address
}
