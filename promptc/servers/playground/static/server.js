const token = new URLSearchParams(location.search).get("token");

async function send(path, body, signal) {
  const request = { headers: { Authorization: `Bearer ${token}` }, signal };
  if (body) Object.assign(request, { method: "POST", body: JSON.stringify(body) });
  const response = await fetch(`/api/${path}`, request).catch((error) => {
    throw signal?.aborted ? error : new Error("The server cannot be reached. Is promptc serve still running?");
  });
  if (response.ok) return response;
  const failure = await response.json().catch(() => ({ error: `The server failed with status ${response.status}.` }));
  throw Object.assign(new Error(failure.error), failure);
}

export const ask = async (path, body) => (await send(path, body)).json();

/** Each line of JSON as it arrives. A line that holds an error is thrown. */
export async function* lines(path, body, signal) {
  const reader = (await send(path, body, signal)).body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let chunk; !(chunk = await reader.read()).done; ) {
    const parts = chunk.value.split("\n");
    parts[0] = rest + parts[0];
    rest = parts.pop();
    for (const line of parts.map((part) => JSON.parse(part))) {
      if (line.error) throw new Error(line.error);
      yield line;
    }
  }
}
