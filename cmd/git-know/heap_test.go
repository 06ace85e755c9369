package main

import (
	"runtime"
	"runtime/metrics"
	"testing"
	"time"
)

func TestOnlyTheFirstCollectionIsPutOff(t *testing.T) {
	percent := func() uint64 {
		sample := []metrics.Sample{{Name: "/gc/gogc:percent"}}
		metrics.Read(sample)
		return sample[0].Value.Uint64()
	}
	usual := percent()
	putOffFirstCollection()
	for range 3000 { // the cleanup runs some time after a collection
		if runtime.GC(); percent() == usual {
			return
		}
		time.Sleep(10 * time.Millisecond)
	}
	t.Errorf("the percentage stayed at %d, and was %d", percent(), usual)
}
