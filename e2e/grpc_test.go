package e2e

import (
	"context"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/reflection/grpc_reflection_v1"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	"perkwallet/adapters/grpcapi"
	"perkwallet/e2e/testenv"
)

var grpcListenPattern = regexp.MustCompile(`(?m)^.*"PERKWALLET_GRPC_LISTEN".*}$`)

func startGRPCInstance(t *testing.T, store testenv.Store, env ...string) (*instance, *grpc.ClientConn) {
	t.Helper()
	s := startInstance(t, store, append(env, "PERKWALLET_GRPC_LISTEN=127.0.0.1:0")...)
	waitUntil(t, "the address is logged", func() bool { return grpcListenPattern.MatchString(s.readLog()) })
	address := gjson.Get(grpcListenPattern.FindString(s.readLog()), "address").Str
	conn, err := grpc.NewClient(address, grpc.WithTransportCredentials(insecure.NewCredentials()), grpc.WithNoProxy())
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, conn.Close()) })
	return s, conn
}

func newAuthContext(t *testing.T, key string, pairs ...string) context.Context {
	return metadata.AppendToOutgoingContext(t.Context(), append(pairs, "authorization", "Bearer "+key)...)
}

// stringifyLeaves converts a decoded response's numbers and metadata to strings, because protobuf's JSON
// quotes 64-bit integers and its metadata field is a string.
func stringifyLeaves(value any) any {
	switch value := value.(type) {
	case body:
		for key, field := range value {
			if _, isObject := field.(body); isObject && key == "metadata_json" {
				field = encodeJSON(field)
			}
			value[key] = stringifyLeaves(field)
		}
	case []any:
		for i := range value {
			value[i] = stringifyLeaves(value[i])
		}
	case float64:
		return fmt.Sprintf("%.0f", value)
	}
	return value
}

func requireSameFields(t *testing.T, httpResponse apiResponse, grpcResponse proto.Message) {
	t.Helper()
	text, err := protojson.MarshalOptions{UseProtoNames: true, EmitUnpopulated: true}.Marshal(grpcResponse)
	require.NoError(t, err)
	require.Equal(t, stringifyLeaves(decodeJSON(t, httpResponse.requireOK().getData())), stringifyLeaves(decodeJSON(t, string(text))))
}

func TestGRPCResponsesMatchHTTP(t *testing.T) {
	testenv.RunOnEachStore(t, func(t *testing.T, store testenv.Store) {
		s, conn := startGRPCInstance(t, store)
		s.setClock(epoch)
		app, client := s.newVipApp("fami", tieredPreset), grpcapi.NewVipClient(conn)
		frame := app.admin.post("/v1/admin/resources", body{"resource_type": "avatar_frame", "name": "Gold", "asset_url": "/gold.png"}).requireOK().getInt("resource_id")
		app.editLevels(func(_ int, level body) { findBenefit(level, "avatar_frame")["resource_id"] = frame }).requireOK()
		app.newVip9User("paid").patch("/api/v1/vip/settings", body{"room_entry_notice_enabled": false}).requireOK()
		trial := app.newVip9User("trial")
		card := app.admin.post("/v1/admin/activity/vip-trial-card-grants", body{"command_id": newID(), "user_id": "trial", "level": 2}).requireOK()
		trial.post("/api/v1/vip/trial-cards/"+card.getString("trial_card.entitlement_id")+"/equip", nil).requireOK()

		ctx := newAuthContext(t, app.newKey("viewer").credential)
		for _, id := range []string{"paid", "trial", "stranger"} {
			state, err := client.GetMyVip(ctx, &grpcapi.GetMyVipRequest{UserId: id})
			require.NoError(t, err)
			requireSameFields(t, app.backend.get(app.newUser(id).path+"/vip"), state)
			for _, code := range []string{"anti_kick", "room_entry_notice"} {
				decision, err := client.CheckVipBenefit(ctx, &grpcapi.CheckVipBenefitRequest{UserId: id, BenefitCode: code})
				require.NoError(t, err)
				requireSameFields(t, app.newUser(id).checkBenefit(code), decision)
			}
		}
	})
}

func TestGRPCAuthenticationHealthAndReflection(t *testing.T) {
	t.Parallel()
	s, conn := startGRPCInstance(t, testenv.NewSQLiteStore(t))
	app, client := s.newVipApp("fami", tieredPreset), grpcapi.NewVipClient(conn)
	key := app.backend.credential
	for _, row := range []struct {
		ctx             context.Context
		user, benefit   string
		expectedCode    codes.Code
		expectedMessage string
	}{
		{t.Context(), "a", "b", codes.Unauthenticated, "UNAUTHENTICATED"},
		{newAuthContext(t, app.newUser("a").credential), "a", "b", codes.Unauthenticated, "UNAUTHENTICATED"},
		{newAuthContext(t, key, "x-app-code", "lalu"), "a", "b", codes.PermissionDenied, "FORBIDDEN"},
		{newAuthContext(t, rootKey), "a", "b", codes.InvalidArgument, "X-App-Code"},
		{newAuthContext(t, rootKey, "x-app-code", "fami"), "a", "b", codes.OK, ""},
		{metadata.AppendToOutgoingContext(t.Context(), "authorization", key), "a", "b", codes.OK, ""},
		{newAuthContext(t, key), "", "b", codes.InvalidArgument, "user_id"},
		{newAuthContext(t, key), "a\x00", "b", codes.InvalidArgument, "user_id"},
		{newAuthContext(t, key), "a", "Anti Kick", codes.InvalidArgument, "benefit_code"},
		{newAuthContext(t, key), strings.Repeat("a", 20_000), "b", codes.ResourceExhausted, ""},
	} {
		_, err := client.CheckVipBenefit(row.ctx, &grpcapi.CheckVipBenefitRequest{UserId: row.user, BenefitCode: row.benefit})
		require.Equal(t, row.expectedCode, status.Code(err), err)
		require.Contains(t, status.Convert(err).Message(), row.expectedMessage)
	}

	var header metadata.MD
	_, err := client.GetMyVip(newAuthContext(t, key, "x-request-id", "trace-1"), &grpcapi.GetMyVipRequest{UserId: "a"}, grpc.Header(&header))
	require.NoError(t, err)
	require.Equal(t, []string{"trace-1"}, header.Get("x-request-id"))

	health, err := grpc_health_v1.NewHealthClient(conn).Check(t.Context(), &grpc_health_v1.HealthCheckRequest{Service: "perkwallet.v1.Vip"})
	require.NoError(t, err)
	require.Equal(t, grpc_health_v1.HealthCheckResponse_SERVING, health.GetStatus())
	reflectionStream, err := grpc_reflection_v1.NewServerReflectionClient(conn).ServerReflectionInfo(t.Context())
	require.NoError(t, err)
	require.NoError(t, reflectionStream.Send(&grpc_reflection_v1.ServerReflectionRequest{
		MessageRequest: &grpc_reflection_v1.ServerReflectionRequest_FileContainingSymbol{FileContainingSymbol: "perkwallet.v1.Vip"},
	}))
	descriptorResponse, err := reflectionStream.Recv()
	require.NoError(t, err)
	require.Contains(t, string(descriptorResponse.GetFileDescriptorResponse().GetFileDescriptorProto()[0]), "CheckVipBenefit")
	require.NoError(t, reflectionStream.CloseSend())

	s.stop()
	require.Contains(t, s.readLog(), `"request_id":"trace-1"`)
}
