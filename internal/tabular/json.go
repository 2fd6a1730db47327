package tabular

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
)

// writeJSONLines puts each of a run of JSON values, or each element of a run of lists (the pages
// that an API gave), on a line of its own.
func writeJSONLines(out io.Writer, in io.Reader, inLists bool) error {
	limited := &io.LimitedReader{R: in, N: chunkBytes}
	decoder := json.NewDecoder(limited)
	count := 0
	var value json.RawMessage
	var line bytes.Buffer
	for {
		var err error
		if inLists {
			if _, err = decoder.Token(); errors.Is(err, io.EOF) {
				return nil
			}
		}
		for err == nil && (!inLists || decoder.More()) {
			if err = decoder.Decode(&value); err != nil {
				break
			}
			line.Reset()
			_ = json.Compact(&line, value) // Decode has checked it
			if _, err := out.Write(append(line.Bytes(), '\n')); err != nil {
				return err
			}
			count++
			limited.N = chunkBytes
		}
		if err == nil {
			_, err = decoder.Token()
		}
		switch {
		case err == nil:
		case limited.N <= 0:
			return fmt.Errorf("record %d is over %d MiB", count+1, chunkBytes>>20)
		case errors.Is(err, io.EOF) && !inLists:
			return nil
		case errors.Is(err, io.EOF):
			return io.ErrUnexpectedEOF
		default:
			return fmt.Errorf("record %d is not JSON: %w", count+1, err)
		}
	}
}
