/** Posts JSON, and passes on the data of each server-sent event. Throws the body of a refusal. */
export async function postForEvents(path: string, body: string, onEvent: (data: string) => void): Promise<void> {
  const response = await fetch(path, { method: "POST", headers: { "Content-Type": "application/json" }, body });
  if (!response.ok || !response.body) throw new Error(await response.text());
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let read = await reader.read(); !read.done; read = await reader.read()) {
    const lines = (rest + read.value).split("\n");
    rest = lines.pop() ?? "";
    for (const line of lines) if (line.startsWith("data:")) onEvent(line.slice("data:".length));
  }
}

/** The JSON of each chosen file's name and text. The text is null if it is too large, or not Unicode. */
export async function readFiles(input: HTMLInputElement, maxBytes: number): Promise<string> {
  const read = async (file: File): Promise<[string, string | null]> => [
    file.name,
    file.size > maxBytes ? null : decode(new Uint8Array(await file.arrayBuffer())),
  ];
  const files = await Promise.all(Array.from(input.files ?? [], read));
  // So that choosing the same file again, once corrected, is a change.
  input.value = "";
  return JSON.stringify(files);
}

function decode(bytes: Uint8Array): string | null {
  const encoding = { "255,254": "utf-16le", "254,255": "utf-16be" }[bytes.subarray(0, 2).join()] ?? "utf-8";
  try {
    return new TextDecoder(encoding, { fatal: true }).decode(bytes).replaceAll("\r\n", "\n");
  } catch {
    return null;
  }
}
