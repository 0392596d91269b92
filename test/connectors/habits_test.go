package connectors

import "testing"

// What the contract cannot ask of every operation alike.
func TestEachConnectorMeetsItsServicesHabits(t *testing.T) {
	s := newStage(t)
	addCancellations(s)
	addNeighbours(s)
	addKiotVietLookups(s)
	addLarkLookups(s)
	addUntrustedReplies(s)
	addFalseRefusals(s)
	addSheetRows(s)
	addLarkRows(s)
	addOwnUndo(s)
	s.run(ownConnector(t))
}
