package destination

import "github.com/motlan/motlan/internal/expr/transcode"

// decodeReply is decodeBody for bytes that may declare a charset. Text is read as declared, and JSON only as UTF-8.
// With an error the body is no result, but it may still show that the call was refused.
func decodeReply(data []byte, contentType string) (body any, isJSON bool, unread error) {
	label := transcode.Declared(contentType)
	unlabelled, mislabelled := transcode.JSON(data, label)
	if mislabelled == nil {
		if body, isJSON = decodeBody(unlabelled); isJSON || label == "" {
			return body, isJSON, nil
		}
	}
	text, err := transcode.Text(data, label)
	if body, isJSON = decodeBody([]byte(text)); isJSON && mislabelled != nil {
		err = mislabelled
	}
	return body, isJSON, err
}
