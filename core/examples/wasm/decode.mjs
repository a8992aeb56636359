// Turns the body of a `fetch` into tokenwire's chunks, in a browser, a worker or node.

/** Yields the chunks of `body`, a reply from `target` ("route/model"). The last is a `finish`. */
export async function* decode(module, target, body) {
  const { exports: wasm } = await WebAssembly.instantiate(module);
  // Memory may move in any call, so each view of it is made afresh.
  const view = (address, length) => new Uint8Array(wasm.memory.buffer, address, length);
  const put = (bytes) => view(wasm.input(bytes.length), bytes.length).set(bytes);

  put(new TextEncoder().encode(target));
  if (!wasm.open()) throw new Error(`${target} names no route`);

  const reader = body.getReader();
  try {
    for (;;) {
      // A broken connection ends the body: the decoder knows whether the reply was whole.
      const { done, value } = await reader.read().catch(() => ({ done: true }));
      if (!done) put(value);
      const length = wasm.feed(done);
      const lines = new TextDecoder().decode(view(wasm.output(), length)).split("\n");
      for (const line of lines.slice(0, -1)) {
        const chunk = JSON.parse(line);
        yield chunk;
        if (chunk.type === "finish") return;
      }
    }
  } finally {
    await reader.cancel().catch(() => {});
  }
}
