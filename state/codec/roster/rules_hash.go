package roster

import (
	"crypto/sha256"
	"fmt"
	"io"
	"reflect"
	"slices"
	"strings"
	"time"

	"termrisk/student"
)

// format must grow whenever pages are packed differently or any covariate's definition changes.
const format = 1

// retakesFormat is the same for how attempts at a course are matched, which matters only where some do not count.
const retakesFormat = 2

// RulesHash fingerprints everything that pages depend on besides the ledgers.
func RulesHash(rules *student.Rules) string {
	hash := sha256.New()
	fmt.Fprint(hash, format)
	for c := range student.CovariateCount {
		fmt.Fprint(hash, " ", c)
	}
	if rules.Scale.Retakes != student.AllAttempts {
		fmt.Fprint(hash, " ", retakesFormat)
	}
	writeFields(hash, reflect.ValueOf(rules))
	return fmt.Sprintf("%x", hash.Sum(nil)[:8])
}

// writeFields writes out the exported fields, so that a rule added later cannot be forgotten here.
// One that is tagged `hash:"-"` has no bearing on pages. One that is tagged `hash:"omitempty"` counts only where
// it is used, which spares other colleges' pages.
func writeFields(w io.Writer, v reflect.Value) {
	switch value := v.Interface().(type) {
	case time.Time:
		fmt.Fprint(w, value.Format(time.RFC3339))
		return
	case *time.Location:
		fmt.Fprint(w, value)
		return
	}
	switch v.Kind() {
	case reflect.Pointer:
		if !v.IsNil() {
			writeFields(w, v.Elem())
		}
	case reflect.Struct:
		for field, value := range v.Fields() {
			tag := field.Tag.Get("hash")
			if field.IsExported() && tag != "-" && (tag != "omitempty" || !value.IsZero()) {
				writeFields(w, value)
			}
		}
	case reflect.Slice, reflect.Array:
		for i := range v.Len() {
			writeFields(w, v.Index(i))
		}
	case reflect.Map:
		keys := v.MapKeys()
		slices.SortFunc(keys, func(a, b reflect.Value) int { return strings.Compare(fmt.Sprint(a), fmt.Sprint(b)) })
		for _, key := range keys {
			writeFields(w, key)
			writeFields(w, v.MapIndex(key))
		}
	default:
		fmt.Fprintf(w, "%#v", v)
	}
	fmt.Fprint(w, ";")
}
