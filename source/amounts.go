package source

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/currency"
	"golang.org/x/text/unicode/norm"
)

// printedNumber is a number without what a ledger or a spreadsheet prints around it.
type printedNumber struct {
	sign, digits string // digits still have their separators, and are empty if this is no number
	hasCurrency  bool
	ofLedger     bool // it has CR or DR, or is a bare dash, which mean something only in an amount
}

var (
	dashes = strings.NewReplacer("−", "-", "–", "-", "—", "-")
	// The parts are what stands before the digits, the digits, the mark of a whole amount (500,- or 500/-), and the rest.
	aroundDigits = regexp.MustCompile(`^((?:\pL+\.|[^\d.,])*)([.,]?\d(?:[\d.,'’ ]*\d)?)?([.,/]--?)?(\D*)$`)
	affixes      = regexp.MustCompile(`[\pL\p{Sc}]+\.?|\S`)
)

// readPrinted takes apart a number such as ($1,250.50), Rs. 500/- or 300.00 CR.
func readPrinted(text []byte) (n printedNumber) {
	parts := aroundDigits.FindStringSubmatch(dashes.Replace(norm.NFKC.String(string(text))))
	if parts == nil {
		return n
	}
	var signs string
	for _, affix := range affixes.FindAllString(parts[1]+" "+parts[4], -1) {
		if isCurrency(affix) {
			n.hasCurrency = true
		} else {
			signs += strings.ToUpper(strings.TrimSuffix(affix, "."))
		}
	}
	n.digits = parts[2]
	if n.digits == "" && signs == "-" { // how the Accounting format shows zero
		return printedNumber{digits: "0", ofLedger: !n.hasCurrency}
	}
	switch signs {
	case "", "+":
	case "-", "()", "<>":
		n.sign = "-"
	case "DR", "DB":
		n.ofLedger = true
	case "CR":
		n.sign = "-"
		n.ofLedger = true
	default:
		return printedNumber{}
	}
	return n
}

// currencyLetters are the signs that have only letters. A k or an m is none, as it would scale the number.
var currencyLetters = strings.Fields("rs kr dkr nkr skr r rm rp ksh sh tk fr sfr zł kč ft lei tl dh лв руб грн 円 元 원")

// isCurrency knows a sign such as € or R$, an ISO 4217 code, and currencyLetters.
func isCurrency(affix string) bool {
	affix = strings.TrimSuffix(affix, ".")
	if letters := strings.TrimFunc(affix, func(r rune) bool { return unicode.Is(unicode.Sc, r) }); letters != affix {
		return len(letters) <= 3 && !strings.EqualFold(letters, "cr") && !strings.EqualFold(letters, "k")
	}
	_, err := currency.ParseISO(affix)
	return err == nil || slices.Contains(currencyLetters, strings.ToLower(affix))
}
