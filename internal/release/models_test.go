package release

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

// kinds is every kind of model that the release could score students with.
var kinds = []string{
	"logistic", "ridge", "lasso", "weibull", "gompertz", "cox", "pem", "competing-risks",
	"naive-bayes", "svm-linear", "svm", "knn",
	"tree", "boosted", "forest", "rsf", "csf",
	"mtlr", "n-mtlr", "mlp", "cnn", "deepsurv", "pem-snn", "pem-nn",
	"auto",
}

func TestModelFilesGiveTheSameHazards(t *testing.T) {
	if *recording {
		recordModels(t)
	}
	for _, kind := range kinds {
		t.Run(kind, func(t *testing.T) {
			file := filepath.Join(t.TempDir(), "model.json")
			require.NoError(t, os.WriteFile(file, load(t, "models/"+kind+".json.gz"), 0o600))
			hazards := run(t, nil, "predict", "--data", stored("models/college"), "--model", file)
			sameAsRelease(t, "models/"+kind+".csv", hazards)
		})
	}
}
