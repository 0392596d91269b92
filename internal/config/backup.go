package config

import "path/filepath"

// Backup says when the watchdog backs the installation up, and where to.
type Backup struct {
	Every Duration `yaml:"every" default:"24h" doc:"The time between two backups."`
	Keep  int      `yaml:"keep" default:"3" validate:"min=0,max=1000" doc:"How many are kept. 0 turns them off."`
	Dir   string   `yaml:"dir" doc:"Their folder, relative to this file. By default it is backups in data_dir."` // absolute once loaded
}

// BackupDir is the folder of the scheduled backups. It is empty with an outside server, unless it is set: there
// data_dir holds nothing that must last.
func (c *Config) BackupDir() string {
	if c.Backup.Dir != "" || c.NATS.URL != "" {
		return c.Backup.Dir
	}
	return filepath.Join(c.Server.DataDir, "backups")
}
