package pages

import (
	"net/http"
	"strconv"

	"github.com/motlan/motlan/internal/api"
	"github.com/motlan/motlan/internal/run"
)

var errOutdated = &api.Error{Status: http.StatusConflict}

// grounds names the death that the visitor saw, so that an old page cannot answer a newer one.
func (v *visit) grounds() api.Grounds {
	deaths, _ := strconv.Atoi(v.Param("deaths")) // a waiting run's form has none
	return api.Grounds{Note: v.Param("note"), Deaths: deaths}
}

func decide(v *visit) (err error) {
	id, action, grounds := v.r.PathValue("id"), v.Param("action"), v.grounds()
	var after api.RunDetail
	switch action {
	case "try_now":
		after, err = v.tryNow(id, grounds)
	case "replay", "not_done":
		after, err = v.client.Replay(v.ctx(), id, api.Replay{Grounds: grounds, NotDone: action == "not_done"})
	case "confirm":
		request := api.Confirm{Grounds: grounds}
		if request.Result, err = v.jsonParam("result"); err == nil {
			after, err = v.client.Confirm(v.ctx(), id, request)
		}
	case "dismiss":
		after, err = v.client.Dismiss(v.ctx(), id, grounds)
	case "assign":
		after, err = v.client.Assign(v.ctx(), id, api.Assign{Grounds: grounds, Owner: v.Param("owner")})
	default:
		err = &api.Error{Status: http.StatusBadRequest, Detail: "the form names no action"}
	}
	if err != nil {
		return err
	}
	return v.decided(action, after)
}

// tryNow refuses a run that has died since its page was drawn: the API would replay a death that nobody has seen.
func (v *visit) tryNow(id string, grounds api.Grounds) (api.RunDetail, error) {
	r, err := v.client.Run(v.ctx(), id)
	if err != nil {
		return r, err
	} else if r.State == run.Dead.Name() {
		return r, errOutdated
	}
	return v.client.Replay(v.ctx(), id, api.Replay{Grounds: grounds})
}

func (v *visit) decided(action string, after api.RunDetail) error {
	if after.State == run.Dead.Name() && action != "assign" {
		return v.done("/runs/"+after.ID, v.T("done.again", "Order", orderName(after.Run)))
	}
	if after.State == run.Closed.Name() && action != "dismiss" && len(after.Became) == 0 {
		action = "unwanted"
	}
	return v.done(v.Back(), v.T("done."+action, "Order", orderName(after.Run)))
}
