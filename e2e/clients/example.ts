// A purchase, a chat charge and a webhook receiver, typed by the service's OpenAPI document.
// run.sh generates the types, and runs this against the demo with the variables that it prints.
import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import createClient from "openapi-fetch";
import { Webhook } from "standardwebhooks";
import type { components, paths } from "./generated/perkwallet.ts";

function connect(credential: string, app: string) {
  const headers = { Authorization: `Bearer ${process.env[credential]}`, "X-App-Code": app };
  return createClient<paths>({ baseUrl: process.env.URL, headers });
}

/** Returns an envelope's data, or throws its error. */
function unwrap<T>(reply: { data?: { data: T }; error?: { code: string; message: string } }): T {
  if (!reply.data) throw new Error(`${reply.error?.code}: ${reply.error?.message}`);
  return reply.data.data;
}

async function buyVip() {
  const alice = connect("FAMI_ALICE", "fami");
  const offer = unwrap(await alice.GET("/api/v1/vip/packages")).levels.find((level) => level.purchasable);
  assert(offer?.quote);

  // Keep the id until an answer arrives: sending the same body again cannot buy twice.
  const body = { command_id: randomUUID(), level: offer.level, expected_price_coin: offer.quote.price_coin };
  const bought = unwrap(await alice.POST("/api/v1/vip/purchase", { body }));
  const again = unwrap(await alice.POST("/api/v1/vip/purchase", { body }));
  assert.equal(again.order.order_id, bought.order.order_id);
  assert.equal(bought.state.effective_vip?.level, offer.level);
  console.log(`Bought ${offer.name}, leaving ${bought.coin_balance} coins.`);
  return bought.order.order_id;
}

async function chargeForAnAnswer() {
  const backend = connect("ERYAO_KEY", "eryao");
  const user = { user_id: "alice" };
  const [model] = unwrap(await backend.GET("/internal/v1/model-prices")).models;
  const session = unwrap(await backend.POST("/internal/v1/users/{user_id}/sessions", { params: { path: user }, body: {} }));
  const reserved = unwrap(
    await backend.POST("/internal/v1/users/{user_id}/points/holds", {
      params: { path: user },
      body: { event_id: randomUUID(), model_code: model.model_code, input_tokens: 100, max_output_tokens: 1000 },
    }),
  );
  // The model would be called here.
  const settled = unwrap(
    await backend.POST("/internal/v1/users/{user_id}/sessions/{id}/messages", {
      params: { path: { ...user, id: session.id } },
      body: {
        event_id: randomUUID(),
        hold_id: reserved.hold.hold_id,
        role: "assistant",
        content: "Hello!",
        model_code: model.model_code,
        input_tokens: 100,
        output_tokens: 20,
      },
    }),
  );
  assert(settled.charge.points > 0);
  assert.equal(settled.account.available, reserved.account.balance - settled.charge.points);
  console.log(`Charged ${settled.charge.points} of the ${reserved.hold.amount} points reserved.`);
}

const receiver = createServer().listen(0, "127.0.0.1");
await once(receiver, "listening");
const sink = unwrap(
  await connect("FAMI_KEY", "fami").POST("/v1/admin/sinks", {
    body: { kind: "webhook", url: `http://127.0.0.1:${(receiver.address() as AddressInfo).port}`, event_types: ["VipMembershipChanged"] },
  }),
);
assert(sink.secret);
const delivery = once(receiver, "request", { signal: AbortSignal.timeout(30_000) });

const orderId = await buyVip();
await chargeForAnAnswer();

const [request, response] = (await delivery) as [IncomingMessage, ServerResponse];
const [payload, headers] = [await text(request), request.headers as Record<string, string>];
const verifier = new Webhook(sink.secret);
assert.throws(() => verifier.verify(`${payload} `, headers));
const event = verifier.verify(payload, headers) as components["schemas"]["Event"];
assert(event.type === "VipMembershipChanged");
assert.equal(event.data.order_id, orderId);
console.log(`Verified the delivery of event ${event.seq}.`);
response.setHeader("Connection", "close").end();
receiver.close();
