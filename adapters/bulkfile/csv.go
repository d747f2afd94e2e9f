package bulkfile

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/csv"
	"errors"
	"io"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/runes"
	"golang.org/x/text/transform"

	"perkwallet/domain"
)

const delimiters, maxRecordBytes = ",;\t|", 1 << 20

var (
	quotedPattern = regexp.MustCompile(`"[^"]*"`)
	// concatenationPattern matches a byte-order mark or a CR inside a line. A CR at the end of a cell is padding.
	concatenationPattern = regexp.MustCompile(`\x{FEFF}|\r *[^` + delimiters + `\r\n ]`)
)

// csvReader passes one line at a time to parser, so that the delimiter can change at any header.
type csvReader struct {
	columns      columnMapping
	encodingName string
	input        *bufio.Reader
	parser       *csv.Reader // nil above the first header
	lineCount    int
	text, unread []byte // the lines of the current record, and the suffix that parser has not consumed
}

func (f *File) openCSV(content *io.SectionReader, encodingName string) error {
	encoding, err := htmlindex.Get(cmp.Or(encodingName, "utf-8"))
	if err != nil {
		return domain.NewInvalidError("encoding", "%.40q is unknown: use a name such as utf-8, gbk, big5, shift_jis or windows-1252", encodingName)
	}
	f.records = func(yield func(record, error) bool) {
		decoded := transform.NewReader(io.NewSectionReader(content, 0, content.Size()), unicode.BOMOverride(encoding.NewDecoder()))
		c := &csvReader{columns: f.columns, encodingName: cmp.Or(encodingName, "UTF-8"), input: bufio.NewReaderSize(decoded, int(min(maxRecordBytes, 4*content.Size())))}
		// Excel's "CSV (Macintosh)" terminates lines with CR, and uses LF inside quoted cells.
		head, _ := c.input.Peek(64 << 10)
		if head = quotedPattern.ReplaceAll(head, nil); bytes.Count(head, []byte("\r")) > bytes.Count(head, []byte("\n")) && !bytes.Contains(head, []byte("\r\n")) {
			replaceCR := runes.If(runes.Predicate(func(r rune) bool { return r == '\r' }), runes.Map(func(rune) rune { return '\n' }), nil)
			c.input = bufio.NewReaderSize(transform.NewReader(c.input, replaceCR), c.input.Size())
		}
		for {
			if r, err := c.readRecord(); errors.Is(err, io.EOF) || (err != nil || r.err != nil || countNonBlank(r.cells) > 0) && !yield(r, err) {
				return
			}
		}
	}
	return nil
}

// readLine appends the next line to text, with an LF terminator and no leading byte-order mark.
func (c *csvReader) readLine() error {
	line, err := c.input.ReadSlice('\n')
	if len(line) == 0 || err != nil && !errors.Is(err, io.EOF) && !errors.Is(err, bufio.ErrBufferFull) {
		return err
	} else if c.lineCount++; bytes.ContainsAny(line, "\uFFFD\x00") { // A decoder substitutes U+FFFD for invalid bytes.
		return domain.NewInvalidError("encoding", `line %d, %.70q, is not %s text: save the file as "CSV UTF-8" or .xlsx, or name its encoding, such as --encoding gbk (HTTP: encoding=gbk) for Chinese Excel; `+
			"a translated column name also needs --column", c.lineCount, bytes.TrimSpace(line), c.encodingName)
	} else if len(c.text)+len(line) >= maxRecordBytes {
		return domain.NewInvalidError("file", "the row that reaches line %d exceeds %d bytes: check for an unclosed quotation mark", c.lineCount, maxRecordBytes)
	}
	c.unread = append(bytes.Clone(bytes.TrimRight(bytes.TrimLeft(line, "\uFEFF"), "\r\n")), '\n')
	c.text = append(c.text, c.unread...)
	return nil
}

// Read returns at most the rest of one line.
func (c *csvReader) Read(buffer []byte) (count int, err error) {
	if len(c.unread) == 0 {
		err = c.readLine()
	}
	count = copy(buffer, c.unread)
	c.unread = c.unread[count:]
	return count, err
}

func (c *csvReader) readRecord() (r record, err error) {
	c.text = c.text[:0]
	if err := c.readLine(); err != nil || len(c.text) == len("\n") {
		return r, err
	}
	r = record{line: c.lineCount, cells: strings.FieldsFunc(string(c.text), isDelimiter)}
	if isFirst := c.parser == nil; isFirst || c.columns.isHeader(r.cells, false) || bytes.Count(c.text, []byte(`"`))%2 == 1 {
		// The delimiter is the one that gives the header, which may span lines, the most cells.
		following, _ := c.input.Peek(4 << 10)
		cellCount := 0
		for _, delimiter := range delimiters {
			cells, err := newCSVParser(io.MultiReader(bytes.NewReader(c.text), bytes.NewReader(following)), delimiter).Read()
			if err == nil && len(cells) > cellCount && c.columns.isHeader(cells, isFirst) {
				r.isHeader, cellCount, c.parser = true, len(cells), newCSVParser(c, delimiter)
			}
		}
	}
	if c.parser == nil {
		return r, nil // A title is not parsed, because its quotation marks may be unbalanced.
	}
	if r.cells, err = c.parser.Read(); errors.Is(err, csv.ErrBareQuote) && c.lineCount == r.line && bytes.Contains(c.text, []byte(`="`)) {
		parser := newCSVParser(bytes.NewReader(c.text), c.parser.Comma)
		parser.LazyQuotes = true // Exporters write ="007" with no enclosing quotation marks.
		r.cells, err = parser.Read()
	}
	switch _, isQuoteErr := errors.AsType[*csv.ParseError](err); {
	case bytes.ContainsAny(c.text, "\r\uFEFF") && concatenationPattern.Match(quotedPattern.ReplaceAll(c.text, []byte(`""`))):
		err = domain.NewInvalidError("file", "line %d contains a byte-order mark or a CR, as where files are concatenated: put a line break there, and use one kind of line ending", r.line)
	case c.lineCount > r.line && (isQuoteErr || err == nil && containsWholeRows(r.cells, string(c.parser.Comma))):
		err = domain.NewInvalidError("file", "a quotation mark on line %d makes one cell of the text up to line %d: close it or remove it", r.line, c.lineCount)
	case isQuoteErr:
		r.cells = strings.Split(strings.TrimSpace(string(c.text)), string(c.parser.Comma))
		r.err, err = domain.NewInvalidError("row", `has a stray quotation mark: put the cell in quotes, and write the mark as ""`), nil
	}
	return r, err
}

// containsWholeRows distinguishes two stray quotation marks from a multi-line cell: every line has all the delimiters.
func containsWholeRows(cells []string, delimiter string) bool {
	return !slices.ContainsFunc(strings.Split(strings.Join(cells, delimiter), "\n"), func(line string) bool {
		return line != "" && strings.Count(line, delimiter) != max(1, len(cells)-1)
	})
}

func newCSVParser(input io.Reader, delimiter rune) *csv.Reader {
	parser := csv.NewReader(input)
	parser.Comma, parser.FieldsPerRecord, parser.TrimLeadingSpace = delimiter, -1, delimiter != '\t' // Trimming tabs would skip empty cells.
	return parser
}
