package plain

import (
	"strconv"
	"strings"
	"time"
)

var relativeTime = Pattern(`^(\d{1,4}|an?)[ .]*(s|sec|second|m|min|minute|h|hr|hour|d|day|w|week|month|y|year)s?(?:[ .]+ago)?$`)

// ParseTime reads a date, or a time such as "2 weeks ago".
// It is stricter than git, which takes any word for the present moment.
func ParseTime(text string, now time.Time) (time.Time, bool) {
	const day = 24 * time.Hour
	switch text = strings.TrimSpace(text); strings.ToLower(text) {
	case "now":
		return now, true
	case "today":
		return time.Date(now.Year(), now.Month(), now.Day(), 0, 0, 0, 0, now.Location()), true
	case "yesterday":
		return now.Add(-day), true
	}
	if match := relativeTime().FindStringSubmatch(strings.ToLower(text)); match != nil {
		n, err := strconv.Atoi(match[1])
		if err != nil { // "a day ago"
			n = 1
		}
		switch unit := match[2]; {
		case unit == "month":
			return now.AddDate(0, -n, 0), true
		case unit[0] == 'y':
			return now.AddDate(-n, 0, 0), true
		default:
			units := map[byte]time.Duration{'s': time.Second, 'm': time.Minute, 'h': time.Hour, 'd': day, 'w': 7 * day}
			return now.Add(-time.Duration(n) * units[unit[0]]), true
		}
	}
	layouts := []string{
		time.RFC3339, "2006-01-02T15:04:05", "2006-01-02T15:04",
		"2006-01-02 15:04:05 -0700", time.DateTime, "2006-01-02 15:04", time.DateOnly,
	}
	for _, layout := range layouts {
		if when, err := time.ParseInLocation(layout, text, now.Location()); err == nil {
			return when, true
		}
	}
	return time.Time{}, false
}
