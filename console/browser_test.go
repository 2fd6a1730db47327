package console_test

import (
	"context"
	"fmt"
	"os/exec"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"termrisk/internal/testbed"
	"termrisk/student"
)

type browser struct {
	ctx context.Context
	t   *testing.T
}

func newBrowser(t *testing.T) *browser {
	path, err := exec.LookPath("chromium")
	if err != nil {
		t.Skip("Chromium is absent")
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(t.Context()), 3*testbed.Patience)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewExecAllocator(ctx, append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(path), chromedp.WSURLReadTimeout(testbed.Patience))...)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewContext(ctx)
	t.Cleanup(cancel)
	return &browser{ctx, t}
}

// visit does what leads to a page, checks that the page fits and is styled, and returns its text.
func (b *browser) visit(actions ...chromedp.Action[chromedp.Void]) string {
	b.t.Helper()
	_, err := chromedp.RunResponse(b.ctx, actions...)
	require.NoError(b.t, err)
	type look struct {
		Text     string `json:"text"`
		Overflow int    `json:"overflow"`
		Styled   bool   `json:"styled"`
		Injected bool   `json:"injected"`
	}
	page, err := chromedp.Run(b.ctx, chromedp.Evaluate[look](`({
		text: document.body.innerText,
		overflow: document.documentElement.scrollWidth - document.documentElement.clientWidth,
		styled: getComputedStyle(document.querySelector('header')).display == 'flex',
		injected: !!document.getElementById('injected'),
	})`))
	require.NoError(b.t, err)
	assert.Zero(b.t, page.Overflow, "the page scrolls sideways: %s", page.Text)
	assert.True(b.t, page.Styled)
	assert.False(b.t, page.Injected, "a student's text became markup")
	assert.NotRegexp(b.t, `NaN|0xc0|ZgotmplZ|<nil>`, page.Text)
	return page.Text
}

func click(selector string) chromedp.Action[chromedp.Void] {
	return chromedp.Click(chromedp.CSS(selector))
}

func enter(selector, text string) chromedp.Action[chromedp.Void] {
	return chromedp.SendKeys(chromedp.CSS(selector), text+"\r")
}

func TestAnAdvisorsVisitInChromium(t *testing.T) {
	t.Parallel()
	b := newBrowser(t)
	s := serveAfter(t, gates, func(bed *testbed.Bed) {
		bed.Until(func() bool {
			cards, err := bed.Deployment().Reader.Scorecards(t.Context())
			return err == nil && len(cards) == 2
		})
	})
	flagged := len(s.bed.Hear().Flagged)
	for _, width := range []int64{1280, 360} {
		require.NoError(t, chromedp.Do(b.ctx, chromedp.EmulateViewport(width, 800)))
		assert.Contains(t, b.visit(chromedp.Navigate(s.URL())), "Sign in to see this")
		assert.Contains(t, b.visit(enter("[name=token]", "wrong")), "That is not the token")
		assert.Contains(t, b.visit(enter("[name=token]", token)), fmt.Sprint("1 to 50 of ", flagged))
		assert.Contains(t, b.visit(click("[rel=next]")), fmt.Sprintf("51 to %d of %[1]d", flagged))
		assert.Contains(t, b.visit(click(".chips a:nth-child(3)")), oddGroup)

		page := b.visit(click(".flags li:first-child a"))
		assert.Contains(t, page, oddID)
		assert.Contains(t, page, "Well below most students on entry marks.")
		assert.Contains(t, page, "baseline")
		dots, err := chromedp.Run(b.ctx, chromedp.Evaluate[int](`[...document.querySelectorAll('circle.flagged')].filter(c => {
			const dot = c.getBoundingClientRect(), plot = document.querySelector('.plot').getBoundingClientRect()
			return dot.width > 0 && dot.left > plot.left && dot.right < plot.right && dot.top > plot.top && dot.bottom < plot.bottom
		}).length`))
		require.NoError(t, err)
		assert.Equal(t, 3, dots)

		assert.Contains(t, b.visit(enter("[name=id]", "s0")), "not on the open term’s roster")
		assert.Contains(t, b.visit(enter("[name=id]", "nobody")), "There is no student with this id")
		assert.Contains(t, b.visit(click(`nav a[href$=scorecards]`)), "Fairness by sex")
		assert.Contains(t, b.visit(click(`tbody tr:last-child a`)), "Scorecard T1")
		assert.Contains(t, b.visit(click(`nav a[href="/console/"]`)), s.bed.Config.Topics.Of(student.Grades))
		assert.Contains(t, b.visit(click("button.quiet")), "Sign in to see this")

		assert.Contains(t, b.visit(chromedp.Navigate(s.SignInLink())), "Flagged students")
		b.visit(click("button.quiet"))
	}
}
