// Posts a request body from standard input, and prints the reply as one chunk a line.
// Usage: node main.mjs tokenwire_wasm.wasm ROUTE/MODEL URL < body.json

import { readFileSync } from "node:fs";
import { decode } from "./decode.mjs";

const [wasmPath, target, url] = process.argv.slice(2);
const module = await WebAssembly.compile(readFileSync(wasmPath));
const response = await fetch(url, {
  method: "POST",
  headers: { "content-type": "application/json" },
  body: readFileSync(0),
});
if (!response.ok) throw new Error(`HTTP ${response.status}: ${await response.text()}`);

for await (const chunk of decode(module, target, response.body)) {
  console.log(JSON.stringify(chunk));
  if (chunk.reason?.failure) process.exitCode = 1;
}
