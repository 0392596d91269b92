package move

import (
	"encoding/json"
	"maps"
	"strings"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/config/rename"
	"github.com/motlan/motlan/internal/destination/token"
	"github.com/motlan/motlan/internal/store/backup"
	"github.com/motlan/motlan/internal/store/bus"
	"github.com/motlan/motlan/internal/store/kv"
	"github.com/motlan/motlan/internal/store/ledger"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// A picker picks what is one shop's. What it does not know stays behind.
type picker struct {
	shop string
	// tokens and channels hold the keys, without the shop's id, that it uses in TOKENS and GATES.
	tokens, channels map[string]bool
}

func partOf(c *config.Config, shop *config.Shop) backup.Shop {
	p := picker{shop.ID(), map[string]bool{}, map[string]bool{}}
	for _, to := range shop.Destinations {
		p.tokens[token.KeyOf(to)] = true
	}
	for _, to := range c.DestinationsOf(shop) {
		p.channels[to.ID] = config.OwnerOf(to.ID) == config.ChannelOwner
	}
	return backup.Shop{ID: shop.ID(), Part: p.part}
}

func (p picker) part(subject string, data []byte) ([]byte, bool, error) {
	tokens := strings.SplitN(subject, ".", 3)
	if len(tokens) < 3 {
		return nil, false, nil
	}
	kind, key := tokens[1], tokens[2]
	own := strings.HasPrefix(key, p.shop+".")
	if tokens[0] == "motlan" {
		return data, own && (kind == "events" || kind == "verdicts" || kind == "rejected" || kind == "history"), nil
	}
	if len(data) == 0 { // a key that was deleted by hand
		return nil, false, nil
	}
	switch bus.Bucket(kind) {
	case bus.Runs:
		return data, own || strings.HasPrefix(key, bus.PartsPrefix+p.shop+"_"), nil
	case bus.Tokens:
		return data, p.tokens[key], nil
	case bus.Gates:
		if p.channels[key] {
			return rewrite(data, &pb.Gate{}, p.channel)
		}
		return data, own, nil
	case bus.Alerts:
		return data, key == bus.TallyKey(p.shop), nil
	case bus.Meta:
		return p.meta(key, data)
	default:
		return nil, false, nil
	}
}

// channel keeps what shows whether the shop could write there.
func (p picker) channel(g *pb.Gate) *pb.Gate {
	kept := &pb.Gate{Pauses: g.Pauses}
	if own := g.ShopPauses[p.shop]; own != nil {
		kept.ShopPauses = map[string]*pb.ShopPauses{p.shop: own}
	}
	return kept
}

// moves keeps how the shop came, and whether it has left.
func (p picker) moves(all *pb.Moves) *pb.Moves {
	maps.DeleteFunc(all.Shops, func(shop string, _ *pb.Move) bool { return shop != p.shop })
	maps.DeleteFunc(all.Left, func(shop string, _ *timestamppb.Timestamp) bool { return shop != p.shop })
	return all
}

func (p picker) meta(key string, data []byte) (_ []byte, found bool, err error) {
	switch tokens := strings.Split(key, "."); {
	case key == rename.Key:
		var names rename.Names
		if err = json.Unmarshal(data, &names); err == nil {
			data, err = json.Marshal(names.OfShop(p.shop))
		}
		return data, true, err
	case key == ledger.RestoreKey:
		return rewrite(data, &pb.Restore{}, func(r *pb.Restore) *pb.Restore { r.Lost = nil; return r })
	case key == ledger.MovesKey:
		return rewrite(data, &pb.Moves{}, p.moves)
	case isKeptEvent(key):
		var e bus.Event
		err = json.Unmarshal(data, &e)
		return data, e.Shop == p.shop, err
	case key == bus.TrimmedKey, ledger.IsTrimmedPage(key): // which is not kept by shop, and has only hashes
		return data, true, nil
	default:
		polls := strings.HasPrefix(key, bus.PollKey(p.shop, ""))
		reconciles := strings.HasPrefix(key, bus.ReconcilePrefix) && len(tokens) > 3 && tokens[2] == p.shop
		return data, key == bus.CopiesKey(p.shop) || polls || reconciles, nil
	}
}

func isKeptEvent(key string) bool { return strings.HasPrefix(key, bus.KeptPrefix) }

func rewrite[R kv.Record](data []byte, record R, edit func(R) R) ([]byte, bool, error) {
	if err := kv.Unmarshal(data, record); err != nil {
		return nil, false, err
	}
	data, err := kv.Marshal(edit(record))
	return data, true, err
}
