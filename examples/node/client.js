// Analyses two made-up answers, as one call and as a stream. It needs no vendor's key.
// usage: npm install && npm run generate && node client.js [http://127.0.0.1:50051]
import { readFileSync } from "node:fs";
import { createClient } from "@connectrpc/connect";
import { createGrpcTransport } from "@connectrpc/connect-node";
import { GatewayService } from "./gen/citeproof/gateway/v1/gateway_pb.js";

const { CITEPROOF_TOKEN: token, CITEPROOF_SERVER_CA: authority } = process.env;
const transport = createGrpcTransport({
  baseUrl: process.argv[2] ?? "http://127.0.0.1:50051",
  nodeOptions: authority ? { ca: readFileSync(authority) } : {},
});
const gateway = createClient(GatewayService, transport);
const options = { headers: token ? { authorization: `Bearer ${token}` } : {} };

const request = {
  query: "암보험 추천해줘",
  myDomain: "hanbit.example",
  skipUrlChecks: true,
  answers: [
    { engine: "first", content: "[한빛화재](https://hanbit.example/cancer)가 좋습니다." },
    { engine: "second", content: "[누리생명](https://nuri.example/)이 쌉니다." },
  ],
};

const { analysis } = await gateway.analyze(request, options);
console.log(`citation rate ${analysis.summary.citationRate}%`);

for await (const { event } of gateway.analyzeStream(request, options)) {
  if (event.case === "arrival") {
    console.log(`${event.value.engine} cites ${event.value.result.citations[0].domain}`);
  } else {
    console.log(`finished: ${event.value.query}`);
  }
}
