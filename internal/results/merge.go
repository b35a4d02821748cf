package results

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Shard marks results that hold only a share of a scenario's points.
type Shard struct {
	Index     int    `json:"index" help:"Which share this is, counting from 1."`
	Of        int    `json:"of" help:"How many shares there are."`
	Scenario  string `json:"scenario" help:"A fingerprint of the scenario, which all shards of a run must have."`
	Program   string `json:"program" help:"A fingerprint of the build, likewise."`
	Positions []int  `json:"positions" help:"Each point's index in the whole run."`
	Total     int    `json:"total" help:"The points of the whole run."`
}

// MaxPoints bounds the points of a run, and so its shards.
const MaxPoints = 100_000

// File is results, and the name to call them by in a message.
type File struct {
	Name string
	*Results
}

// Merge joins all the shards of one run. The error has a line for each shard
// that is missing, repeated or foreign.
func Merge(files []File) (*Results, error) {
	model := commonestShard(files)
	if model.Shard == nil {
		return nil, notAShard(model)
	}
	var problems []error
	shards := make([]File, model.Shard.Of)
	for _, file := range files {
		if err := checkBelongs(file, model); err != nil {
			problems = append(problems, err)
		} else if slot := &shards[file.Shard.Index-1]; slot.Results != nil {
			problems = append(problems, fmt.Errorf("%s: shard %d/%d is repeated; %s has it too", file.Name, file.Shard.Index, len(shards), slot.Name))
		} else {
			*slot = file
		}
	}
	if missing := missingShards(shards); missing != "" {
		problems = append(problems, fmt.Errorf("missing shards, of %d: %s; run each with --shard I/%[1]d", len(shards), missing))
	}
	if len(problems) > 0 {
		return nil, errors.Join(problems...)
	}
	return join(shards)
}

// commonestShard returns a file of the run that most belong to, so that the odd one out gets the blame.
func commonestShard(files []File) File {
	type run struct {
		scenario, program string
		shards            int
	}
	counts := map[run]int{}
	commonest, most := files[0], 0
	for _, file := range files {
		if s := file.Shard; s != nil {
			key := run{s.Scenario, s.Program, s.Of}
			if counts[key]++; counts[key] > most {
				commonest, most = file, counts[key]
			}
		}
	}
	return commonest
}

func notAShard(file File) error {
	return fmt.Errorf("%s: not a shard, but the results of a whole run; merge joins those of run --shard I/N", file.Name)
}

func checkBelongs(file, model File) error {
	var difference string
	switch s := file.Shard; {
	case s == nil:
		return notAShard(file)
	case s.Scenario != model.Shard.Scenario || s.Total != model.Shard.Total:
		difference = "its scenario, flags or seed differ from those of"
	case s.Program != model.Shard.Program:
		difference = "it comes from another build of bufsim than"
	case s.Of != model.Shard.Of:
		difference = fmt.Sprintf("it is one of %d shards, not of %d like", s.Of, model.Shard.Of)
	default:
		return nil
	}
	return fmt.Errorf("%s: foreign shard: %s %s", file.Name, difference, model.Name)
}

// missingShards lists the gaps as sbatch --array takes them: "2,5-7".
func missingShards(shards []File) string {
	var gaps []string
	for i := 0; i < len(shards); i++ {
		if shards[i].Results != nil {
			continue
		}
		gap, start := strconv.Itoa(i+1), i
		for i+1 < len(shards) && shards[i+1].Results == nil {
			i++
		}
		if i > start {
			gap += "-" + strconv.Itoa(i+1)
		}
		gaps = append(gaps, gap)
	}
	return strings.Join(gaps, ",")
}

func join(shards []File) (*Results, error) {
	whole := *shards[0].Results
	whole.Points, whole.Shard = make([]Point, whole.Shard.Total), nil
	filled := make([]bool, len(whole.Points))
	for _, file := range shards {
		for i, position := range file.Shard.Positions {
			if filled[position] {
				return nil, fmt.Errorf("%s: it repeats the point %s", file.Name, file.Label(&file.Points[i]))
			}
			whole.Points[position], filled[position] = file.Points[i], true
		}
	}
	if gap := slices.Index(filled, false); gap >= 0 {
		return nil, fmt.Errorf("no shard holds point %d of %d; a file has been edited", gap+1, len(filled))
	}
	if err := whole.check(); err != nil {
		return nil, fmt.Errorf("the shards do not fit together: %w", err)
	}
	whole.FillChanges()
	return &whole, nil
}
