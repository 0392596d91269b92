package expr

// To delete anything, gojq writes to every list and object of the result, also to those that it has not copied. They may be
// $vars or a constant, which other evaluations are reading, and Go ends a process that does that to a map.
// So whatever deletes is first given a copy: del, delpaths, and a |=, map_values or walk whose filter gives no value.

// own returns a copy that shares no list or object with value, and pays for it.
func (e *evaluation) own(value any) any {
	if e.meter.read(value); e.meter.failure != nil {
		return e.meter.failure
	}
	return e.copyOf(value)
}

func (e *evaluation) copyOf(value any) any {
	copied := MapParts(value, e.copyOf)
	if at := e.instantOf(value); at.seconds != nil {
		e.noteInstant(copied, at)
	}
	return copied
}
