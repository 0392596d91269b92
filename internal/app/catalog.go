package app

import (
	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/destination/drivers"
	"github.com/motlan/motlan/internal/platform"
)

// Catalog is every integration that a config may name.
var Catalog = config.Catalog{Drivers: drivers.All, Platforms: platform.ForConfig()}
