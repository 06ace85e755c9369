package background

import (
	"os"
	"strconv"
	"time"
)

// Stretched applies KNOW_PATIENCE, the factor by which a slow machine may lengthen every deadline.
func Stretched(deadline time.Duration) time.Duration {
	factor, _ := strconv.Atoi(os.Getenv("KNOW_PATIENCE")) // 0 if it is not set
	return deadline * time.Duration(min(max(factor, 1), 100))
}
