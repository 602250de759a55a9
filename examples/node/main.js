// Says a sentence to Skillyard, answers its questions from standard input, and then calls one
// skill of the starter pack as a typed RPC. It uses nothing but generated stubs.
import { createInterface } from "node:readline";
import { parseArgs } from "node:util";
import { createClient } from "@connectrpc/connect";
import { createGrpcTransport } from "@connectrpc/connect-node";
import { CatalogService } from "./stubs/skillyard_protos/v1/catalog_pb.js";
import { RouterService } from "./stubs/skillyard_protos/v1/router_pb.js";
import { OvenService } from "./stubs/skills_pb.js";

const { values, positionals } = parseArgs({
  options: { target: { type: "string", default: "127.0.0.1:50051" }, oven: { type: "string" } },
  allowPositionals: true,
});
const token = process.env.SKILLYARD_TOKEN;
const options = { timeoutMs: 30_000, headers: token ? { authorization: `Bearer ${token}` } : {} };
const client = (service, target) => createClient(service, createGrpcTransport({ baseUrl: `http://${target}` }));

const router = client(RouterService, values.target);
const input = createInterface({ input: process.stdin });
const answers = input[Symbol.asyncIterator]();
let request = { text: positionals[0], caller: "node-example" };
while (request.text !== undefined) {
  const { reply, conversation } = await router.handle(request, options);
  console.log(reply);
  if (!conversation.pending) break;
  // The server keeps no conversation: the question goes back with its answer.
  request = { ...request, text: (await answers.next()).value, conversation };
}
input.close();

if (values.oven) {
  const { executorAddress } = await client(CatalogService, values.target).getRelease({}, options);
  const reading = await client(OvenService, executorAddress).queryTarget({ oven: values.oven }, options);
  console.log(`QueryTarget: ${reading.oven} ${reading.target}`);
}
