package console

import (
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"perkwallet/domain/reconciliation"
)

func TestReconciliationPageListsProblems(t *testing.T) {
	response := httptest.NewRecorder()
	req := &pageRequest{
		writer: response, httpRequest: httptest.NewRequestWithContext(t.Context(), http.MethodGet, appsPath+"/shop/reconciliation", nil),
		Language: loadLanguages()[0], Page: newReconciliationPage(),
	}
	problem := reconciliation.Problem{Check: "coin_chain", UserID: "alice", RowKey: "entry-7", Detail: "balance is off by 5"}
	require.NoError(t, req.renderTemplate("reconciliation", reconciliation.Report{ProblemCount: 1, Problems: []reconciliation.Problem{problem}}))
	for _, expected := range []string{"coin_chain", "alice", "entry-7", "balance is off by 5"} {
		assert.Contains(t, response.Body.String(), expected)
	}
}
