package bootstrap

import (
	"context"
	"fmt"
	"io"
	"os"

	"golang.org/x/term"
)

// prepareRootKey returns the startup message's text about the root key. It creates the first one only for
// a terminal or the demo, because any other output may be stored by a log collector.
func (s *Server) prepareRootKey(ctx context.Context, out io.Writer) (string, error) {
	if s.Config.GetRootKey() != "" {
		return "", nil
	}
	if !s.Config.Demo && !isTerminal(out) {
		return "\nIf you have no root key, set " + rootKeyVariable + ", or run `perkwallet key --root` on this database.\n", nil
	}
	key, err := s.Services.Keys.IssueRootKey(ctx, false)
	if err != nil {
		return "", fmt.Errorf("creating the root key: %w", err)
	}
	if key == "" {
		return "", nil
	}
	return "\nThe root key is shown only this once. `perkwallet key --root` replaces it.\n  export ROOT_KEY=" + key + "\n", nil
}

func isTerminal(out io.Writer) bool {
	file, isFile := out.(*os.File)
	return isFile && term.IsTerminal(int(file.Fd()))
}
