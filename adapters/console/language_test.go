package console

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var (
	templateMessagePattern = regexp.MustCompile(`\bt "([^"]+)"`)
	// goMessagePattern distinguishes translatable string literals from names, paths, headers and errors.
	goMessagePattern  = regexp.MustCompile(`^[A-Z][a-z]*($|[ ,:']|-[a-z])|^VIP |^(1|%s) day`)
	formatVerbPattern = regexp.MustCompile(`%[a-z]`)
)

func collectMessageKeys(t *testing.T) (messages []string) {
	t.Helper()
	require.NoError(t, fs.WalkDir(embeddedFiles, "templates", func(path string, _ fs.DirEntry, err error) error {
		html, _ := embeddedFiles.ReadFile(path)
		for _, match := range templateMessagePattern.FindAllSubmatch(html, -1) {
			messages = append(messages, string(match[1]))
		}
		return err
	}))
	sources, err := filepath.Glob("*.go")
	require.NoError(t, err)
	for _, source := range sources {
		file, err := parser.ParseFile(token.NewFileSet(), source, nil, 0)
		require.NoError(t, err)
		for node := range ast.Preorder(file) {
			if literal, ok := node.(*ast.BasicLit); ok && !strings.HasSuffix(source, "_test.go") {
				if messageKey, _ := strconv.Unquote(literal.Value); len(messageKey) > 1 && messageKey != "Origin" && goMessagePattern.MatchString(messageKey) {
					messages = append(messages, messageKey)
				}
			}
		}
	}
	return messages
}

func TestEveryMessageIsTranslated(t *testing.T) {
	chinese := loadLanguages()[1].translations
	messages := collectMessageKeys(t)
	require.Greater(t, len(messages), 200)
	for _, messageKey := range messages {
		if assert.NotEmpty(t, chinese[messageKey], "zh.json lacks %q", messageKey) {
			assert.Equal(t, formatVerbPattern.FindAllString(messageKey, -1), formatVerbPattern.FindAllString(chinese[messageKey], -1), messageKey)
		}
	}
}
