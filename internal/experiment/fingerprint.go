package experiment

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"hash"
	"io"
	"os"
	"runtime/debug"
	"strings"
	"sync"

	"github.com/bufsim/bufsim/internal/settings"
	"github.com/bufsim/bufsim/scenarios"
)

// scenarioFingerprint changes with anything in s that can reach the results.
func scenarioFingerprint(s *scenarios.Scenario) (string, error) {
	sum := sha256.New()
	encoder := json.NewEncoder(sum)
	if err := encoder.Encode([]any{s.Name, s.Resolved()}); err != nil {
		return "", err
	}
	for i, p := range s.Points {
		if i > 0 && p.Setup == s.Points[i-1].Setup {
			p.Setup = nil // it is large, and shared by a whole row of client counts
		}
		if err := encoder.Encode(p); err != nil {
			return "", err
		}
	}
	return shortHex(sum), nil
}

// designFingerprint is equal for setups that differ only in keys which the model ignores.
func designFingerprint(setup *settings.Setup) (string, error) {
	long, err := fingerprint(setup)
	return long[:12], err
}

func fingerprint[T *settings.Setup | settings.Point](value T) (string, error) {
	sum := sha256.New()
	err := json.NewEncoder(sum).Encode(value)
	return shortHex(sum), err
}

// programFingerprint changes with every byte of the running program.
var programFingerprint = sync.OnceValues(func() (string, error) {
	path, err := os.Executable()
	if err != nil {
		return "", fmt.Errorf("cannot find this program, to tell it from other builds: %w", err)
	}
	program, err := os.Open(path)
	if err != nil {
		return "", fmt.Errorf("cannot read this program, to tell it from other builds: %w", err)
	}
	defer program.Close()
	sum := sha256.New()
	_, err = io.Copy(sum, program)
	return shortHex(sum), err
})

// sourceFingerprint is the same for builds of one commit, so that shards may
// come from hosts of several kinds. Other builds must be the same file.
func sourceFingerprint() (string, error) {
	if build, ok := debug.ReadBuildInfo(); ok {
		if version := build.Main.Version; strings.HasPrefix(version, "v") && !strings.HasSuffix(version, "+dirty") {
			return version, nil
		}
	}
	return programFingerprint()
}

const fingerprintBytes = 12

func shortHex(sum hash.Hash) string { return hex.EncodeToString(sum.Sum(nil)[:fingerprintBytes]) }
