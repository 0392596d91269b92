package console

import (
	"context"
	"errors"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/motlan/motlan/internal/store/datadir"
	pb "github.com/motlan/motlan/proto/motlan/v1"
	"github.com/motlan/motlan/services/console/user"
)

const firstUser = "admin"

// writeFirstSignIn leaves a one-time link in data_dir for as long as nobody has a password.
// The log only names the file, since logs are often sent elsewhere.
func (a *accounts) writeFirstSignIn(ctx context.Context) error {
	dir := a.Config.Get().Server.DataDir
	file := filepath.Join(dir, datadir.FirstSignIn)
	users, err := a.users.List(ctx)
	if err != nil {
		return err
	}
	if slices.ContainsFunc(users, func(u *pb.User) bool { return u.Password != nil || u.Name == firstUser && u.Disabled }) {
		return os.RemoveAll(file)
	}
	if _, err := a.users.Add(ctx, firstUser, user.Everything()); err != nil && !errors.Is(err, user.ErrExists) {
		return err
	}
	offered, _ := datadir.ReadToken(dir, datadir.FirstSignIn) // with none, a new one is made
	code := path.Base(offered)
	if _, _, err = a.users.ByLink(ctx, code); errors.Is(err, user.ErrDenied) {
		_, code, err = a.users.NewLink(ctx, firstUser, false)
	}
	if err == nil {
		err = os.WriteFile(file, []byte(a.linkTo(code)+"\n"), 0o600)
	}
	if err == nil {
		a.Log.Info().Str("file", file).Msg("nobody has a password for the console yet; open the link in this file")
	}
	return err
}
