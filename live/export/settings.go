package export

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"go.yaml.in/yaml/v3"

	"termrisk/consumers/journal"
)

// writeSettings writes the folder's configuration and model.
func (e *Exporter) writeSettings(ctx context.Context, began *journal.View, dir string, configuration []byte) error {
	if err := e.Reader.CheckStateIsWhole(ctx); err != nil {
		return err
	}
	view, err := e.Journal.Sync(ctx)
	if err != nil {
		return err
	}
	retained, err := e.Journal.Retained(view)
	if err != nil {
		return err
	}
	if view.Expired != nil && (began.Expired == nil || *view.Expired != *began.Expired) {
		return errors.New("retention expired students during the export; run it again")
	}
	if view.PeopleVersion() != began.PeopleVersion() || len(view.Discards) != len(began.Discards) {
		return errors.New("students were merged or erased, or records discarded, during the export; run it again")
	}
	var firstWholeTerm string
	if retained.FirstWholeTerm > 0 {
		firstWholeTerm = e.Rules.Calendar.Terms[retained.FirstWholeTerm].ID
	}
	text, err := rulesOnly(configuration, firstWholeTerm)
	if err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(dir, "termrisk.yaml"), text, 0o600); err != nil {
		return err
	}
	return cmp.Or(writePeople(view, dir), writeModel(view, dir))
}

// writeModel writes the open term's model or, before the first run, the next one.
func writeModel(view *journal.View, dir string) error {
	id := view.ActiveModel
	if view.LatestRun != nil {
		id = view.LatestRun.Model
	}
	if id == "" {
		return nil
	}
	text, err := view.Models[id].Text()
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, "model.json"), text, 0o600)
}

// asStored has the files read as the service read the records: it lets the later of two win, and respells nothing.
const asStored = "files: {repeats: last}\nexact_ids: true\n"

// rulesOnly keeps the keys that decide scores. The rest holds secrets, or says how to read other files than these.
func rulesOnly(configuration []byte, firstWholeTerm string) ([]byte, error) {
	var document yaml.Node
	if err := yaml.Unmarshal(configuration, &document); err != nil {
		return nil, err
	}
	var sections map[string]yaml.Node
	if err := document.Decode(&sections); err != nil {
		return nil, err
	}
	kept := &yaml.Node{Kind: yaml.MappingNode}
	for _, key := range []string{"timezone", "census_days", "terms", "grades", "attendance", "fees", "attributes", "covariates", "graduates", "seasons", "flags"} {
		if section, ok := sections[key]; ok {
			kept.Content = append(kept.Content, &yaml.Node{Kind: yaml.ScalarNode, Value: key}, withoutAliases(&section))
		}
	}
	// Retakes must be matched as the service does, whatever asStored says of ids.
	exactCourses := &yaml.Node{Kind: yaml.ScalarNode, Value: "false"}
	for _, key := range []string{"exact_ids", "exact_courses"} {
		if section, ok := sections[key]; ok && section.ShortTag() != "!!null" {
			exactCourses = withoutAliases(&section)
		}
	}
	kept.Content = append(kept.Content, &yaml.Node{Kind: yaml.ScalarNode, Value: "exact_courses"}, exactCourses)
	text, err := yaml.Marshal(kept)
	text = append(text, asStored...)
	if firstWholeTerm != "" {
		text = fmt.Appendf(text, "retention: {expired_before: %q}\n", firstWholeTerm)
	}
	return text, err
}

// withoutAliases copies a node in full, whose anchors may lie in a section that is dropped.
func withoutAliases(node *yaml.Node) *yaml.Node {
	for node.Alias != nil {
		node = node.Alias
	}
	copied := *node
	copied.Anchor, copied.Content = "", nil
	for _, child := range node.Content {
		copied.Content = append(copied.Content, withoutAliases(child))
	}
	return &copied
}
