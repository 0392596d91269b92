package fair

import "runtime"

// Cores is how many the process may use. It is read first, since GOMAXPROCS may then be raised above it.
var Cores = runtime.GOMAXPROCS(0)
