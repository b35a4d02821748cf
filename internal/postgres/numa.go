package postgres

import (
	"github.com/bufsim/bufsim/internal/settings"
	"github.com/bufsim/bufsim/model/cpu"
)

// placeOnNodes applies buffer_placement and pin_backends.
func (s *Server) placeOnNodes(start settings.Start) {
	var fillers []*cpu.Task
	for _, session := range s.Sessions {
		fillers = append(fillers, session.Task)
		if s.Config.PinBackends {
			session.PinToNode()
		}
	}
	if start == settings.Prewarmed {
		fillers = fillers[:1] // pg_prewarm runs in one backend
	}
	s.Buffers.PlaceMemory(s.Machine.Spec.NUMANodes, fillers)
}
