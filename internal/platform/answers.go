package platform

import (
	"net/http"

	"github.com/motlan/motlan/internal/config"
)

// A HandshakeReply answers a handshake.
type HandshakeReply struct {
	Status            int
	ContentType, Body string
}

func plain(status int, text string) HandshakeReply {
	return HandshakeReply{status, "text/plain; charset=utf-8", text}
}

// Handshake answers r if it only tests the source's URL.
func Handshake(s *config.Source, r Request) (HandshakeReply, bool) {
	if handshake := platforms[s.Platform].handshake; handshake != nil {
		return handshake(s, r)
	}
	return HandshakeReply{}, false
}

// Answers are the answers that keep a platform's subscription alive.
type Answers struct {
	// Receipt holds what the platform looks for in the answer to a stored event.
	Receipt map[string]any
	// Waits is set where the sender may ask for the runs' results.
	Waits bool

	instead func(status int) int
}

// AnswersOf says how to answer the source's platform.
func AnswersOf(s *config.Source) Answers { return platforms[s.Platform].answers }

// GuessAnswers says how to answer a request whose URL names no source, and so no platform.
func GuessAnswers(header http.Header) Answers {
	if header.Get(kiotvietSignature) != "" && header.Get(githubEvent) == "" { // GitHub sends that signature too
		return kiotviet.answers
	}
	return Answers{}
}

// Status is the code to send for a refusal that any other sender would get as status.
func (m Answers) Status(status int) int {
	if m.instead == nil || status >= http.StatusInternalServerError {
		return status
	}
	return m.instead(status)
}
