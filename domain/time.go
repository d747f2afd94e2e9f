package domain

import "time"

// Millis is an instant in UTC epoch milliseconds. Intervals are [start, end).
type Millis int64

// Duration is a length of time that a caller chooses, in milliseconds: 1 to MaxDuration.
type Duration int64

// Lengths of time.
const (
	Second      Duration = 1000
	Minute               = 60 * Second
	Hour                 = 60 * Minute
	OneDay               = 24 * Hour
	MaxDuration          = 36525 * OneDay // 100 years
)

// Add returns the instant d later, or LIMIT_EXCEEDED past MaxSafeInteger.
func (m Millis) Add(d Duration) (Millis, error) { return AddChecked("expires_at_ms", m, Millis(d)) }

// Day returns the UTC day that m falls in.
func (m Millis) Day() Day { return Day(m / Millis(OneDay)) }

// Day is a UTC calendar day, counted from 1970-01-01. No time zone enters into it.
type Day int64

// Start returns the day's midnight.
func (d Day) Start() Millis { return Millis(d) * Millis(OneDay) }

// End returns the next day's midnight.
func (d Day) End() Millis { return (d + 1).Start() }

func (d Day) String() string { return time.UnixMilli(int64(d.Start())).UTC().Format(time.DateOnly) }

// MarshalText writes the day as 2027-01-02.
func (d Day) MarshalText() ([]byte, error) { return []byte(d.String()), nil }

// UnmarshalText reads what MarshalText wrote.
func (d *Day) UnmarshalText(text []byte) error {
	midnight, err := time.Parse(time.DateOnly, string(text))
	*d = Millis(midnight.UnixMilli()).Day()
	return err
}
