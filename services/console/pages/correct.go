package pages

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/motlan/motlan/internal/api"
	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/expr"
	"github.com/motlan/motlan/internal/phrase"
)

type correction struct {
	api.RunDetail
	Form fieldList
	// Seen is the record's hash. The form's fields are numbered, so they fit only that record.
	Seen    string
	AsJSON  bool
	Problem *errorText
}

func (v *visit) correction() (correction, error) {
	r, err := v.client.Run(v.ctx(), v.r.PathValue("id"))
	if err == nil && r.State != run.Dead.Name() {
		err = errOutdated
	}
	c := correction{RunDetail: r, Form: v.FieldList(r.Record), Seen: fmt.Sprintf("%x", sha256.Sum256(r.Record))}
	c.AsJSON = v.Param("as") == "json" || len(c.Form.Fields) == 0
	return c, err
}

func correctionForm(v *visit) error {
	c, err := v.correction()
	if err != nil {
		return err
	}
	return v.render("correct", c)
}

// correct shows a refused correction again as it was typed.
func correct(v *visit) error {
	c, err := v.correction()
	if err != nil {
		return err
	} else if v.Param("seen") != c.Seen {
		return errOutdated
	}
	request := api.Replay{Grounds: v.grounds(""), NotDone: v.Param("not_done") != ""}
	if c.AsJSON {
		c.Form.JSON = v.Param("record")
		request.Record, err = v.jsonParam("record")
	} else if c.Problem = v.fill(c.Form); c.Problem != nil {
		return v.renderAs(http.StatusUnprocessableEntity, "correct", c)
	} else {
		request.Record = json.RawMessage(expr.Encode(c.Form.value))
	}
	var after api.RunDetail
	if err == nil {
		after, err = v.client.Replay(v.ctx(), c.ID, request)
	}
	if refused, ok := errors.AsType[*api.Error](err); ok {
		c.Problem = v.explain(refused)
		return v.renderAs(refused.Status, "correct", c)
	} else if err != nil {
		return err
	}
	return v.showOutcome(after)
}

// How long, and how often, a correction's answer looks for its outcome.
const (
	outcomeWait  = 2 * time.Second
	outcomeEvery = 100 * time.Millisecond
)

// showOutcome leads to the corrected order's page, once the destination has answered or has been given time to.
func (v *visit) showOutcome(r api.RunDetail) error {
	id := r.ID
	if len(r.Became) == 1 {
		id = r.Became[0]
	}
	for deadline := time.Now().Add(outcomeWait); r.ID != id || underWay(r) && time.Now().Before(deadline); {
		time.Sleep(outcomeEvery)
		now, err := v.client.Run(v.ctx(), id)
		if err != nil { // the correction is stored, and the page says the rest
			break
		}
		r = now
	}
	outcome := "done.correct"
	switch {
	case r.State == run.Dead.Name():
		outcome = "done.again"
	case r.State == run.Done.Name():
		outcome = "done.correct_written"
	case r.State == run.Closed.Name() && len(r.Became) == 0:
		outcome = "done.unwanted"
	}
	return v.redirect("/runs/"+id, v.T(outcome, "Order", orderName(r.Run)))
}

func underWay(r api.RunDetail) bool {
	return (r.State == run.New.Name() || r.State == run.Running.Name()) && len(r.Shut) == 0
}

// fill puts what was typed into the fieldList. A field that was left alone keeps its exact value.
func (v *visit) fill(s fieldList) (problem *errorText) {
	for i, f := range s.Fields {
		typed := unixLines(v.r.PostForm.Get(f.Name))
		if !v.r.PostForm.Has(f.Name) || typed == f.Text {
			continue
		}
		s.Fields[i].Text = typed
		if value, errorID := parseLike(typed, f.value); errorID != "" {
			problem = &errorText{Title: f.Label, Text: v.T(errorID)}
		} else {
			f.set(value)
		}
	}
	return problem
}

var (
	plainNumber = regexp.MustCompile(`^-?(0|[1-9]\d*)(\.\d+)?$`)
	// 150.000 is a price in Vietnam, and a hundred and fifty to JSON.
	groupedNumber = regexp.MustCompile(`^-?[1-9]\d{0,2}\.\d{3}$`)
)

// parseLike reads text as the kind of value that it replaces, or returns the id of the message that says why not.
func parseLike(text string, was any) (_ any, errorID string) {
	bare := strings.TrimSpace(text)
	isNumber := plainNumber.MatchString(bare) && !groupedNumber.MatchString(bare)
	switch was.(type) {
	case json.Number:
		if !isNumber {
			return nil, "correct.number"
		}
		return json.Number(bare), ""
	case bool:
		value, err := strconv.ParseBool(bare)
		if err != nil {
			return nil, "correct.truth"
		}
		return value, ""
	case nil:
		if isNumber {
			return json.Number(bare), ""
		}
	}
	return text, ""
}

func (v *visit) jsonParam(name string) (json.RawMessage, error) {
	if v.Param(name) == "" {
		return nil, nil
	}
	value, err := expr.Decode([]byte(v.Param(name)))
	if err != nil {
		return nil, &api.Error{Status: http.StatusUnprocessableEntity, Detail: v.T("error.json_"+name, "Cause", phrase.Of(err).In(string(v.Language)))}
	}
	return json.RawMessage(expr.Encode(value)), nil
}
