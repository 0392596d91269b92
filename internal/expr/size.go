package expr

import (
	"encoding/json"
	"math/big"
	"reflect"

	"github.com/itchyny/gojq"
)

// About what Go takes for an item of a list, a field of an object, and an object with up to eight fields.
const itemSize, fieldSize, objectSize = 16, 48, 336

// topSize is the size of a value without the values in it: what it takes to copy it.
func topSize(value any) int64 {
	switch value := value.(type) {
	case string:
		return int64(len(value))
	case json.Number:
		return digitsSize(len(value))
	case *big.Int:
		return digitsSize(value.BitLen() / 3)
	case []any:
		return itemSize * int64(len(value))
	case map[string]any:
		return fieldSize * int64(len(value))
	}
	return 0
}

// digitsSize grows with the square of a number's length, as does the time to read, print or multiply it.
func digitsSize(digits int) int64 { return int64(digits) * (1 + int64(digits)/1000) }

// sizeUpTo is the size of a value as if it were written out: a part that it holds twice counts twice. A part also
// counts more the deeper it lies, as its path does, which bounds every recursion over it. The count ends once it is past limit.
func sizeUpTo(value any, limit int64) int64 { return addSize(0, value, 0, limit) }

func addSize(size int64, value any, depth, limit int64) int64 {
	size += topSize(value) + depth
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			if size > limit {
				break
			}
			size = addSize(size, item, depth+1, limit)
		}
	case map[string]any:
		for name, field := range value {
			if size > limit {
				break
			}
			size = addSize(size+int64(len(name)), field, depth+1, limit)
		}
	}
	return size
}

// heldBy is the memory that a running query can reach: its stacks, its variables and their values. Unlike sizeUpTo
// it counts a shared part once. It uses reflection because gojq does not show its state, and ends once it is past limit.
func heldBy(machine gojq.Iter, limit int64) int64 {
	c := census{seen: map[uintptr]int{}}
	for c.add(reflect.ValueOf(machine)); len(c.pending) > 0 && c.size <= limit; {
		last := c.pending[len(c.pending)-1]
		c.pending = c.pending[:len(c.pending)-1]
		c.addParts(last)
	}
	return c.size
}

type census struct {
	size int64
	// seen has, by the address of its last byte, how much of each piece of memory is counted. Slices of one list end alike.
	seen map[uintptr]int
	// pending has the lists and objects whose parts are not yet counted. They may nest too deep for recursion.
	pending []reflect.Value
}

var gojqPackage = reflect.TypeFor[gojq.Query]().PkgPath()

func (c *census) add(v reflect.Value) {
	switch v.Kind() {
	case reflect.Interface:
		if !v.IsNil() {
			c.size += int64(v.Elem().Type().Size())
			c.add(v.Elem())
		}
	case reflect.Struct:
		for i := range v.NumField() { //nolint:modernize // Fields would also describe each field, at every measurement
			c.add(v.Field(i))
		}
	case reflect.Pointer: // any other kind leads out of the evaluation, to what other goroutines change
		to := v.Type().Elem()
		own := to.PkgPath() == gojqPackage || to == reflect.TypeFor[big.Int]() || to == reflect.TypeFor[assignment]()
		if own && !v.IsNil() && c.claim(v.Pointer(), int(to.Size())) > 0 {
			c.add(v.Elem())
		}
	case reflect.String:
		if v.Len() < fieldSize { // not worth an entry in seen
			c.size += int64(v.Len())
		} else {
			c.claim(uintptr(v.UnsafePointer()), v.Len())
		}
	case reflect.Slice:
		each := int(v.Type().Elem().Size())
		if fresh := c.claim(v.Pointer(), v.Cap()*each); fresh > 0 {
			c.pending = append(c.pending, v.Slice(0, fresh/each))
		}
	case reflect.Map:
		if c.claim(v.Pointer(), 1) > 0 {
			size := fieldSize * int64(1+v.Len())
			if v.Len() > 0 {
				size = max(size, objectSize)
			}
			c.size += size
			c.pending = append(c.pending, v)
		}
	default: // it holds nothing
	}
}

func (c *census) addParts(v reflect.Value) {
	if v.Kind() == reflect.Slice {
		for i := range v.Len() {
			c.add(v.Index(i))
		}
		return
	}
	for fields := v.MapRange(); fields.Next(); {
		c.add(fields.Key())
		c.add(fields.Value())
	}
}

// claim counts a piece of memory, and returns how many bytes at its start were not counted before.
func (c *census) claim(start uintptr, length int) int {
	last := start + uintptr(length) - 1
	fresh := length - c.seen[last]
	if fresh > 0 {
		c.seen[last], c.size = length, c.size+int64(fresh)
	}
	return fresh
}
