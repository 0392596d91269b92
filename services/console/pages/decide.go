package pages

import (
	"encoding/json"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/motlan/motlan/internal/api"
	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/expr"
)

var errOutdated = &api.Error{Status: http.StatusConflict}

// grounds names the run as the visitor saw it, so that an old page cannot answer what came later.
// suffix tells the fields of one run from the others' in a form that lists several.
func (v *visit) grounds(suffix string) api.Grounds {
	deaths, _ := strconv.Atoi(v.Param("deaths" + suffix)) // only a dead run's form has it
	revision, _ := strconv.Atoi(v.Param("revision" + suffix))
	return api.Grounds{Note: v.Param("note"), Deaths: deaths, Revision: revision}
}

func decide(v *visit) (err error) {
	id, action, grounds := v.r.PathValue("id"), v.Param("action"), v.grounds("")
	var after api.RunDetail
	switch action {
	case "try_now":
		return v.tryNow(id, grounds)
	case "replay", "not_done", "wait_again":
		after, err = v.client.Replay(v.ctx(), id, api.Replay{Grounds: grounds, NotDone: action == "not_done"})
	case "confirm", "put_right", "go_on":
		request := api.Confirm{Grounds: grounds}
		if request.Result, err = v.result(); err == nil {
			after, err = v.client.Confirm(v.ctx(), id, request)
		}
	case "dismiss":
		after, err = v.client.Dismiss(v.ctx(), id, grounds)
	case "undo":
		after, err = v.client.DismissAndUndo(v.ctx(), id, grounds)
	case "approve":
		after, err = v.client.Approve(v.ctx(), id, grounds)
	case "reject":
		after, err = v.client.Reject(v.ctx(), id, grounds)
	case "assign":
		after, err = v.client.Assign(v.ctx(), id, api.Assign{Grounds: grounds, Owner: v.Param("owner")})
	default:
		err = &api.Error{Status: http.StatusBadRequest, Detail: v.T("error.no_action")}
	}
	if err != nil {
		return err
	}
	return v.decided(action, after)
}

// result is what the visitor gave as a step's result: JSON, or else the fields that later steps need.
func (v *visit) result() (json.RawMessage, error) {
	fields := map[string]any{}
	for name := range v.r.PostForm {
		path, isField := strings.CutPrefix(name, "result.")
		if text := strings.TrimSpace(v.Param(name)); isField && text != "" {
			value, _ := parseLike(text, nil)
			expr.SetPath(fields, strings.Split(path, "."), value)
		}
	}
	if v.Param("result") != "" || len(fields) == 0 {
		return v.jsonParam("result")
	}
	return json.RawMessage(expr.Encode(fields)), nil
}

// tryNow looks at the run first, since it may have moved on by itself since its page was drawn.
func (v *visit) tryNow(id string, grounds api.Grounds) error {
	r, err := v.client.Run(v.ctx(), id)
	switch {
	case err != nil:
		return err
	case r.State == run.Dead.Name(): // the API would replay a death that nobody has seen
		return errOutdated
	case !canTryNow(r.Run):
		return v.redirect("/runs/"+r.ID, v.T("done.moved_on", "Order", orderName(r.Run)))
	}
	if r, err = v.client.Replay(v.ctx(), id, api.Replay{Grounds: grounds}); err != nil {
		return err
	}
	return v.decided("try_now", r)
}

// canTryNow reports whether the API takes the run's replay for "try now".
func canTryNow(r api.Run) bool {
	return r.Destination != "" && (r.State == run.Waiting.Name() || r.State == run.New.Name() && r.Deaths == 0)
}

func (v *visit) decided(action string, after api.RunDetail) error {
	if after.State == run.Dead.Name() && action != "assign" {
		return v.redirect("/runs/"+after.ID, v.T("done.again", "Order", orderName(after.Run)))
	}
	if after.Needs == run.NeedsChanged && (action == "reject" || action == "undo") {
		return v.redirect("/runs/"+after.ID, v.T("done.undo_by_hand", "Order", orderName(after.Run)))
	}
	restarts := slices.Contains([]string{"replay", "not_done", "confirm"}, action)
	if after.State == run.Closed.Name() && restarts && len(after.Became) == 0 {
		action = "unwanted"
	}
	return v.redirect(v.Back(), v.T("done."+action, "Order", orderName(after.Run)))
}

// askBeforeResending names the risk of sending a write in doubt again. Only its own button sends.
func askBeforeResending(v *visit) error {
	r, err := v.client.Run(v.ctx(), v.r.PathValue("id"))
	if err != nil {
		return err
	}
	if r.Class != run.ClassUnknown.Name() || !v.CanDecide() {
		return v.redirect("/runs/"+r.ID, "")
	}
	return v.render("resend", r)
}
