package report

import (
	"bytes"
	"context"
	"image/color"
	"image/png"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"termrisk/simulate"
)

// inspectText measures every piece of text: its smallest size, and what is cut off or lies on other text.
const inspectText = `(() => {
	const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT), boxes = [], faults = [];
	let smallest = Infinity;
	for (let node; node = walker.nextNode();) {
		const range = document.createRange(), text = node.data.trim();
		range.selectNode(node);
		for (const box of text ? range.getClientRects() : []) {
			smallest = Math.min(smallest, parseFloat(getComputedStyle(node.parentElement).fontSize));
			if (box.left < 0 || box.right > document.documentElement.clientWidth + 1) faults.push("cut: " + text);
			const under = boxes.slice(-40).find(b => b.text != text && Math.min(b.box.right, box.right) - Math.max(b.box.left, box.left) > 1 &&
				Math.min(b.box.bottom, box.bottom) - Math.max(b.box.top, box.top) > box.height / 2);
			if (under) faults.push(text + " lies on " + under.text);
			boxes.push({text, box});
		}
	}
	return {Smallest: smallest, Faults: faults, Pieces: boxes.length};
})()`

func openInChromium(t *testing.T, page string) context.Context {
	t.Helper()
	const patience = 3 * time.Minute
	program, err := exec.LookPath("chromium")
	if err != nil {
		t.Skip("Chromium is not installed")
	}
	path := filepath.Join(t.TempDir(), "report.html")
	require.NoError(t, os.WriteFile(path, []byte(page), 0o600))
	ctx, cancel := context.WithTimeout(context.WithoutCancel(t.Context()), patience)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewExecAllocator(ctx, append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(program), chromedp.WSURLReadTimeout(patience))...)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewContext(ctx)
	t.Cleanup(cancel)
	require.NoError(t, chromedp.Do(ctx, chromedp.Navigate("file://"+path)))
	return ctx
}

// greys is the darkest and the lightest pixel of an element, from 0 to 255.
func greys(ctx context.Context, t *testing.T, selector string) (darkest, lightest uint8) {
	t.Helper()
	shot, err := chromedp.Run(ctx, chromedp.Screenshot(chromedp.CSS(selector)))
	require.NoError(t, err)
	picture, err := png.Decode(bytes.NewReader(shot))
	require.NoError(t, err)
	darkest = 255
	for y := range picture.Bounds().Dy() {
		for x := range picture.Bounds().Dx() {
			grey := color.GrayModel.Convert(picture.At(x, y)).(color.Gray).Y
			darkest, lightest = min(darkest, grey), max(lightest, grey)
		}
	}
	return darkest, lightest
}

func TestThePageIsLegibleOnAPhoneInTheDarkAndOnPaper(t *testing.T) {
	const stem = "Bachelor of Applied Science in Environmental and Occupational Health, "
	names := map[string]string{
		"Arts": stem + "day", "Business": stem + "evening",
		"Engineering": "Verfahrenstechnikundlebensmitteltechnologiestudiengang",
		"Health":      "看護福祉学部リハビリテーション理学療法学科",
		"Science":     "كلية العلوم الطبيعية والرياضيات التطبيقية",
	}
	table, options := college(t, simulate.Options{Students: 2000, Seed: 3})
	for i := range table.Rows {
		table.Rows[i].Group = names[table.Rows[i].Group]
	}
	for i := range table.Rules.Calendar.Terms {
		table.Rules.Calendar.Terms[i].ID += " Hauptstudiensemester"
	}
	ctx := openInChromium(t, written(t, table, options))

	type look struct {
		Smallest float64
		Faults   []string
		Pieces   int
	}
	const a4, eightPoints = 688, 8 * 96.0 / 72 // in pixels, within the margins
	for _, medium := range []struct {
		name     string
		width    int64
		smallest float64
	}{{"print", a4, eightPoints}, {"screen", 768, 12}, {"screen", 390, 12}} {
		_, err := chromedp.Call(ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Media: medium.name})
		require.NoError(t, err)
		require.NoError(t, chromedp.Do(ctx, chromedp.EmulateViewport(medium.width, 800)))
		seen, err := chromedp.Run(ctx, chromedp.Evaluate[look](inspectText))
		require.NoError(t, err)
		assert.Greater(t, seen.Pieces, 500)
		assert.Empty(t, seen.Faults, medium)
		assert.GreaterOrEqual(t, seen.Smallest, medium.smallest, medium)
	}
	labels, err := chromedp.Run(ctx, chromedp.Evaluate[string](`[...document.querySelectorAll(".bar")].map(bar => bar.innerText).join()`))
	require.NoError(t, err)
	for _, name := range names {
		assert.Contains(t, labels, name)
	}

	for scheme, darkensByItself := range map[string]bool{"dark": false, "light": true} {
		preference := &emulation.MediaFeature{Name: "prefers-color-scheme", Value: scheme}
		_, err = chromedp.Call(ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{preference}})
		require.NoError(t, err)
		_, err = chromedp.Call(ctx, emulation.SetAutoDarkModeOverride, emulation.SetAutoDarkModeOverrideParams{Enabled: &darkensByItself})
		require.NoError(t, err)
		for _, selector := range []string{"#part-0 figure:first-child .marks", "#part-0 figure:first-child .level:first-child span"} {
			darkest, lightest := greys(ctx, t, selector)
			where := scheme + " " + selector
			assert.Less(t, darkest, uint8(40), where)
			assert.Greater(t, lightest, uint8(170), where)
		}
	}
}
