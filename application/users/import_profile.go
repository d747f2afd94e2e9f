package users

import (
	"perkwallet/application/pipeline"
	"perkwallet/domain/profile"
)

// ImportProfile registers the user if they are new. It sets username only if the name is still the default.
func (s *Service) ImportProfile(tx *pipeline.Tx, username string) error {
	current, found := s.profiles.Get(tx, tx.User)
	if !found {
		current = s.createUser(tx)
	}
	if username == "" || current.Username != profile.New(tx.User, tx.Now).Username {
		return nil
	}
	renamed, err := current.ApplyEdit(profile.Edit{Username: &username}, tx.Now)
	s.profiles.Put(tx, renamed)
	return err
}
