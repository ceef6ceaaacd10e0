package host

import (
	"structs"
	"unsafe"
)

// span is a list or a string in the canonical ABI.
type span struct {
	_               structs.HostLayout
	address, length uint32
}

// variant is an option or a result whose cases hold a span.
type variant struct {
	_       structs.HostLayout
	tag     uint8
	content span
}

// lent holds, by address, the memory that the host has been given. The collector does not know that it is in use.
var lent = map[uint32][]byte{}

// lend returns the address of size new bytes, which are aligned for any type.
func lend(size uint32) uint32 {
	words := make([]uint64, size/8+1)
	address := uint32(uintptr(unsafe.Pointer(&words[0])))
	lent[address] = unsafe.Slice((*byte)(unsafe.Pointer(&words[0])), size)
	return address
}

// spanOf copies items to where the host can read them.
func spanOf[T any](items []T) span {
	var item T
	address := lend(uint32(len(items)) * uint32(unsafe.Sizeof(item)))
	copy(unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(lent[address]))), len(items)), items)
	return span{address: address, length: uint32(len(items))}
}

// take returns the items that the host has written to s.
func take[T any](s span) []T {
	memory := lent[s.address]
	delete(lent, s.address)
	if s.length == 0 {
		return nil
	}
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(memory))), s.length)
}

func (s span) text() string {
	bytes := take[byte](s)
	return unsafe.String(unsafe.SliceData(bytes), len(bytes))
}

func (s span) texts() []string {
	texts := make([]string, 0, s.length)
	for _, item := range take[span](s) {
		texts = append(texts, item.text())
	}
	return texts
}
